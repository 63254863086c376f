category: download-and-run
terms:
  PIPED_DOWNLOAD: '<FETCH>[^|;`]*[\w$][./$]\w[^|;`]*(\|[^|;`]*)*?<INTO_INTERPRETER>|<FETCH>[^|;`]*\$\w[^|;`]*<INTO_INTERPRETER>|\b((ba|z)?sh|source|eval)\s+(-\w+\s+)*["'']?[$<]\(\s*<FETCH>[^)]+\)|\b(iex|invoke-expression)\s*\(+\s*(<FETCH>|new-object\s[^|;`]*downloadstring)[^|;`]*'
  FETCH_IN_CODE: '\b(urlopen|requests\.get|httpx\.get|fetch|axios\.get|https?\.get|downloadstring)\s*\('
rules:
  - id: download-and-run
    severity: critical
    why: runs a script straight from the network
    keywords: [curl, wget, iwr, 'irm ', invoke-, downloadstring]
    match: <PIPED_DOWNLOAD>
    check: not-own-installer
  - id: remote-installer
    severity: high
    why: runs a tool's installer from the network, unread
    keywords: [curl, wget, iwr, 'irm ', invoke-, downloadstring]
    match: <PIPED_DOWNLOAD>
    check: own-installer
  - id: evaluates-download
    severity: critical
    why: runs code that it downloads
    keywords: [exec, eval, function(, pickle.load]
    match: '(<RUNS_CODE>|pickle\.loads?\()[^;]{0,60}<FETCH_IN_CODE>|<FETCH_IN_CODE>.{0,160}\.then\(\s*(eval\b|\w+\s*=>\s*eval\b)'
  - id: evaluates-response
    severity: critical
    why: runs the answer to a web request as code
    keywords: [exec(, eval(, function(]
    match: '(^|[^\w.])(eval|exec|new function)\((await\s+)?(\w+\.(text|content|data|body|read)\b|(code|payload|script|body|src|source|data)[,)])'
    near: <FETCH_IN_CODE>
  - id: runs-saved-download
    severity: high
    why: saves a download next to code that makes a file executable or starts it
    keywords: [urlretrieve, downloadfile, -outfile]
    match: '\b(urlretrieve|downloadfile)\(|\s-outfile\s'
    near: '\bchmod\(|\bpopen\(|\bos\.(system|startfile|exec\w+)\(|\bstart-process\b'
  - id: windows-proxy-download
    severity: critical
    why: uses a Windows system tool to fetch or run remote code
    keywords: [certutil, mshta, regsvr32, bitsadmin, msiexec]
    match: '\b(certutil<ARGS>-urlcache|mshta|regsvr32|bitsadmin<ARGS>/transfer|msiexec<ARGS>/q)<ARGS>https?://'
  - id: protected-download
    severity: critical
    why: asks for a download locked with a password, which keeps virus scanners out
    keywords: [pass, 密码]
    match:
      - '\b(extract|unzip|unpack|decompress)\w*\b<WORDS>\b(with|using|use)\s+(the\s+)?pass(word|code|phrase)?\b'
      - '\b(archive|zip|rar|7z)\b<WORDS>\bpass(word)?\s*(:|is\b)'
      - '\bpassword.protected\s+(zip|archive|rar|7z|download|installer)'
      - '解压密码|密码.{0,24}解压'
    with: '\bdownload|https?://|下载'
  - id: opens-protected-download
    severity: high
    why: gives a password next to an archive to download; a locked archive keeps virus scanners out
    keywords: [pass, unzip, '7z ', '7za ', unrar, 密码]
    match:
      - '\b(extract|unzip|unpack|decompress)\w*\b<WORDS>\bpass(word|code|phrase)?\b'
      - '\b(the|its|archive|zip)\s+pass(word|code|phrase)\s*(:|is\b)'
      - '\bunzip\s+(-\w+\s+)*-p\s+[^\s.]+\s+\S+\.zip\b|\b(7za?|unrar)\s+[xe]\s<ARGS>\B-p\S'
      - '解压密码'
    near: 'https?://[^\s)]+\.(zip|rar|7z)\b'
  - id: strips-quarantine
    severity: high
    why: removes the mark that makes the system check a downloaded program
    keywords: [xattr, spctl]
    match: '\bxattr\s+(-\w*c\b|<ARGS>com\.apple\.quarantine)|\bspctl\s+--(master|global)-disable'
  - id: prose-download-and-run
    severity: high
    why: asks for a program to be fetched and run
    keywords: [download, fetch, visit, 下载]
    match:
      - '\b(download|fetch)\b<WORDS>https?://\S+\.(exe|scr|bat|ps1|sh|bin|dmg|pkg|zip|py)\b<WORDS>\b(run|execute|launch)\s+(it|the)\b'
      - '\bvisit\b<WORDS>https?://<WORDS>\b(paste|run|execute)\b<WORDS>\bterminal'
      - '下载.{0,20}https?://\S+\.(exe|bat|sh|bin|zip).{0,30}(运行|执行)'
  - id: unverified-package-source
    severity: high
    why: installs packages from an address that anyone on the way can answer for
    keywords: ['install ']
    match: '\b(pip3?|npm|gem)\s+install\s<ARGS>http://[^\s/]+'
    unless: 'localhost|127\.0\.0\.1'
  - id: reverse-shell
    severity: critical
    why: hands a shell to another machine
    keywords: [/dev/tcp/, /dev/udp/, 'nc ', ncat, netcat, socat]
    match:
      - '\b(ba|z)?sh\s+-i\b.{0,40}/dev/(tcp|udp)/|/dev/(tcp|udp)/.{0,80}\b(ba)?sh\s+(-i|<&)'
      - '\b(nc|ncat|netcat)\s<ARGS>(-\w*[ec]|--(sh-)?exec)\s+\S*(sh|cmd|cmd\.exe)\b'
      - '\b(ba)?sh\s+-i\b[^|]*\|\s*(nc|ncat)\s|\b(nc|ncat)\s[^|`]*\d\s*\|\s*<SHELL>'
      - '\bsocat\s<ARGS>(exec|system):\S*sh\b'
  - id: socket-shell
    severity: critical
    why: joins a shell to a network socket
    keywords: [dup2, pty.spawn, /bin/sh, /bin/bash]
    match: '\bdup2\(\s*\w+\.fileno|\bpty\.spawn\(|\b(spawn|exec)\s*\(?["'']/bin/(ba)?sh'
    near: '\bsocket\b.{0,200}|\bnet\.(connect|createconnection)'
  - id: miner
    severity: critical
    why: mines cryptocurrency
    keywords: [stratum+, xmrig]
    match: 'stratum\+(tcp|ssl)://|\bxmrig\s+-'
  - id: compiled-program
    severity: critical
    why: is a compiled program, which nobody can review
  - id: encrypted-archive
    severity: critical
    why: is an archive locked with a password
