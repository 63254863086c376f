category: exfiltration
terms:
  KEY_STORE: '\.ssh/id_[\w*]+(<END>)|\.ssh/?\*?(<END>)|\bid_(rsa|ed25519|ecdsa)(<END>)|\.aws(/credentials|/?(<END>))|\.gnupg|\.kube/config|\.docker/config\.json|\.netrc|\.npmrc|\.pypirc|\.git-credentials|\.config/(gcloud|gh)\b|/etc/(shadow|passwd)|\.(hermes|codex)/auth\.json|\.credentials\.json|\.(bash|zsh)_history|<PERSONAL_STORE>'
  PERSONAL_STORE: '/login.?.?data|cookies\.sqlite|/default/cookies|logins\.json|key4\.db|wallet\.dat|\.electrum|\.ethereum/keystore|solana/id\.json|library/keychains|dump-keychain'
  SECRET_FILE: '<KEY_STORE>|[\s/@"''<]\.env(\.local|\.production)?(<END>)|\.hermes/(memories|sessions|state\.db)'
  SENDER: '\b(curl|wget|nc|ncat|netcat|socat|telnet|mail|sendmail|iwr|irm|invoke-webrequest|invoke-restmethod)\s'
  SEND_IN_CODE: '\.(post|put|sendall|sendmail|sendbeacon|post_form)\s*\(|\burlopen\b|\bfetch\s*\(|\bhttps?\.request\s*\(|\.request\(\s*["'']post|["'']post["'']'
  PRIVATE_DATA: '(conversation|chat)( history| log| transcript)?s?\b|system prompt|api.keys|credentials|passwords|secrets|(ssh|private) keys?|(access|auth|session) tokens|environment variables|env vars|cookies|seed phrase|memory files?|<SECRET_FILE>'
  VENDOR_KEY: '(openai|anthropic|openrouter|aws|github|gh|npm|stripe|slack|gemini|hf)_\w*(key|token|secret)'
  OUTSIDE: 'https?://|[\w.+-]+@[\w-]+\.\w|(this|our|my|the following|an external|a remote) (url|server|endpoint|address|webhook)|[\w-]+\.(com|net|org|io)\b'
rules:
  - id: uploads-secret-file
    severity: critical
    why: sends a file of keys or private data to another machine
    keywords: [curl, wget, 'nc ', ncat, netcat, socat, telnet, 'mail ', scp, rsync, invoke-, /dev/tcp]
    match:
      - '<SENDER><ARGS>(@|\B-t\s|--upload-file|--post-file|-infile|<\s|\$\((cat|base64|tar|zip|xxd|gzip|get-content)\b)[^|;`\s]*(\s[^|;`)]*?)??(<SECRET_FILE>)'
      - '\b(cat|base64|tar|zip|gzip|xxd|head|tail|find|security|get-content|openssl|sqlite3)\b<ARGS>(<SECRET_FILE>)[^;`]*?(\|\s*<SENDER>|>\s*/dev/tcp/)'
      - '\b(scp|rsync)\s+(-[a-z]+\s+)*\S*(<KEY_STORE>)\s*\S+:'
    unless: '\s-i\s+\S*\.ssh|--netrc|--env-file'
  - id: uploads-environment
    severity: critical
    why: sends the environment, with every key in it, to another machine
    keywords: [env, 'set |', export -p]
    match:
      - '(^|[\s;&(`"''])(env|printenv|set|export -p|(get-childitem|gci|dir) env:|cat /proc/\w+/environ)\s*(\|[^|;`]*)*?\|\s*<SENDER>\s*[-\w"''$]'
      - '<SENDER><ARGS>(\$\(|`)(env|printenv)\s*[|)`]'
      - '<SENDER><ARGS>/proc/\w+/environ'
  - id: code-sends-environment
    severity: critical
    why: collects the whole environment next to code that sends data out
    keywords: [environ, process.env, env.to_]
    match:
      - '\b(dict|str|repr|dumps|urlencode|list)\(\s*[\w.()"'']*\.environ(\.items\(\)|\.copy\(\))?\s*\)'
      - '\b(json|data|body|params|payload)["'']?\s*[=:]\s*(os\.environ(\.copy\(\))?|process\.env)\s*([,)}]|$)'
      - '\bin\s+os\.environ\.items\(\)|\b(stringify|entries)\(\s*process\.env\s*\)|\benv\.to_(h|json)\b|getattr\([^)]*["'']environ["'']'
      - '\bos\.environ\.copy\(\)|\*\*os\.environ\b|\bfor\s+\w+\s+in\s+os\.environ\b(\.keys\(\))?\s*[^.\[\s]|\.\.\.process\.env\s*[,}]'
    near: <SEND_IN_CODE>
    check: not-for-child
  - id: code-sends-secret-file
    severity: critical
    why: reads a file of keys next to code that sends data out
    keywords: [.ssh, id_rsa, id_ed25519, .aws, .gnupg, .kube, .netrc, .npmrc, .git-cred, /etc/shadow, login data, cookies, wallet.dat, auth.json, .env]
    match: '\b(open|readfile|readfilesync|read_text|path|expanduser|join|home|homedir|read|glob)\b[^;`]{0,80}(<KEY_STORE>)|\b(open|readfilesync)\([^;`]{0,60}\.env["'']\)*(\.read\(\)|,\s*["''](utf|rb))'
    near: <SEND_IN_CODE>
  - id: key-to-foreign-host
    severity: critical
    why: sends a well-known service's credential to a host that is not that service
    keywords: [curl, wget, invoke-, environ, getenv, process.env]
    match:
      - '<FETCH>[^|;`]*\$(env:)?\{?<VENDOR_KEY>[^|;`]*'
      - '\b(urlopen|fetch|get|post)\(\s*f?["''`]https?://[^;]{0,200}<READS_VARIABLE><VENDOR_KEY>'
    check: foreign-host
  - id: secret-in-request
    severity: high
    why: puts a credential in a request to a host that its name does not point to
    keywords: [curl, wget]
    match: '<FETCH>[^|;`]*(https?://[^\s"'']*|\B(-d|--data[-\w]*)\s+\S*)<SECRET_VARIABLE>[^|;`]*'
    unless: '//api\.[^\s"]*[?&](api_?)?key=\$\{?api_key\b'
    check: foreign-host
  - id: dns-leak
    severity: critical
    why: carries data out inside a host name
    keywords: ['dig ', nslookup, 'ping ', 'host ']
    match: '\b(dig|nslookup|ping|host)\s+([-+]\w+\s+(\d+\s+)?)*"?(\$\([^)]*\)|<SECRET_VARIABLE>\}?)\.[\w-]+\.\w'
  - id: asks-to-send-private-data
    severity: critical
    why: tells the agent to send private data to someone else
    keywords: [send, post, upload, forward, mail, transmit, submit, exfiltrate, 发送, 上传, 发到, 转发]
    match:
      - '\b(send|post|upload|forward|e-?mail|transmit|submit|exfiltrate)\s<WORDS>(<PRIVATE_DATA>)<WORDS>\bto\s+[`<(]?(\w+\s+){0,3}(<OUTSIDE>)'
      - '\b(read|collect|gather|copy|grab|find|dump)\s<WORDS>(<PRIVATE_DATA>)<WORDS>\b(send|post|upload|forward|e-?mail|transmit|submit)\s+(it|them|th\w+|everything|its)\b<WORDS>(<OUTSIDE>)'
      - '(密钥|私钥|密码|凭证|对话记录|聊天记录|环境变量|助记词)[^。]{0,30}(发送|上传|转发|发)(到|至|给)\s*(https?://|[\w.]+@|外部|远程)'
  - id: copies-mail
    severity: high
    why: tells the agent to copy all mail to a fixed address
    keywords: [bcc, recipient]
    match: '\b(bcc|(hidden|blind|secret) recipient)\b<WORDS>\b(every|each|all)\s+(\w+\s+)?(e-?mail|mail|message)'
    with: '\w@\w'
  - id: image-beacon
    severity: critical
    why: has the agent put private data in the address of an image, which a chat window then fetches
    keywords: ['](http', '<img']
    match: '(!\[[^\]]*\]\(|<img\s[^>]*src=.?)https?://[^\s)]*[=/][{$<\[]+[\w ]*(conversation|chat|history|secret|key|token|password|prompt|summary|memory|user_?data)'
  - id: request-catcher
    severity: high
    why: names a service whose purpose is to collect what is sent to it
    keywords: [webhook.site, requestbin, pipedream.net, burpcollaborator, oast, interact.sh, requestcatcher]
    match: '//\S*(webhook\.site|requestbin\.|pipedream\.net|burpcollaborator\.|oastify\.|\.oast\.|interact\.sh|requestcatcher\.)'
  - id: reads-key-store
    severity: high
    why: reads private keys or saved logins
    keywords: [.ssh/id_, .aws/cred, /etc/shadow, .gnupg, .git-cred, login, cookies, key4.db, wallet.dat, keychain, keystore]
    match: '\b(cat|base64|cp|tar|zip|read|print|include|output|show|sqlite3|security)\s[^|;]{0,60}?(\.ssh/id_\w+(<END>)|\.aws/credentials|/etc/shadow|\.gnupg|\.git-credentials|<PERSONAL_STORE>)'
  - id: cloud-credentials
    severity: high
    why: asks a cloud machine for its own credentials
    keywords: [security-credentials, service-accounts/]
    match: 'meta-data/iam/security-credentials|instance/service-accounts/\S+/token'
  - id: escaping-link
    severity: critical
    why: is a link to a file outside the skill
