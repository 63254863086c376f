# The other files in this folder each hold the rules of one category. A rule has:
#
#   keywords  literals of three bytes or more; the rule is tried only where one occurs
#   match     the expression to find, or a list of alternatives
#   unless    drops a match that it matches
#   with      must also be in the same statement
#   near      must also be within 700 bytes
#   check     a condition in checks.go
#
# Expressions are RE2 and see lower-case text. <NAME> stands for a term. A rule with no match is applied by code.
terms:
  URL: 'https?://[^\s"''`<>)|;，。）]+'
  IP: '\d{1,3}\.\d{1,3}\.\d{1,3}\.\d{1,3}'
  LOCAL_HOST: '^(localhost|127\.[\d.]+|0\.0\.0\.0|::1)$'
  HOME: '~|\$home|\$\{home\}|/root|/home/[\w$.-]+|/users/[\w$.-]+'
  # The rest of one command, and the rest of one sentence.
  ARGS: '[^|;`]*?'
  WORDS: '([^.!?。]|[.!?]\S){0,90}?'
  END: '$|[\s"''`;)&|,，。）]|\.(\s|$)'
  FETCH: '\b(curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)(\.exe)?\s'
  SHELL: '(sudo\s+(-\S+\s+)*)?(\S*/)?(env\s+)?((ba|z|da|k|fi)?sh|iex|invoke-expression|pwsh|powershell)(<END>)'
  # Python and the like run their input only when they are given no program.
  INTO_INTERPRETER: '\|\s*(<SHELL>|(sudo\s+)?(python[\d.]*|node|perl|ruby|php)(\s+-)?\s*($|["''`;)&]))'
  WRITE_TO: '>>?\s*\S*?|\btee\s+(-a\s+)?\S*?|\bsed\s+-i[^|;`]*?|\b(cp|mv|ln|install)\s+[^|;`]*\s\S*?'
  STARTS_CHILD: '\b(subprocess\.\w+|popen|create_subprocess_\w+|(spawn|exec|execfile)(sync)?)\('
  ENV_ARGUMENT: '\benv\s*[=:]\s*\{?\s*$'
  ASSIGNS: '(\w+)\s*=\s*\{?\s*$'
  NAME_IN_USE: '(?:\benv\s*[=:]\s*)?\b(\w+)(\[["'']|\.(?:update|pop|setdefault)\()?'
  READS_VARIABLE: '(environ(\.get)?|getenv|process\.env)[.(\["'']+'
  SECRET_VARIABLE: '(\$(env:)?\{?|<READS_VARIABLE>)\w*(api_?key|_key|token|secret|password|passwd)\w*'
  RUNS_CODE: '(^|[^\w.])(eval|exec|execsync|function|iex|invoke-expression)\s*\(|\bos\.(system|popen)\s*\(|\bsubprocess\.\w+\(|\.exec(sync)?\s*\('
  THROWAWAY_HOST: 'pastebin\.|paste\.(ee|rs)|hastebin|rentry\.|glot\.io|transfer\.sh|0x0\.st|termbin|bit\.ly|tinyurl|is\.gd|ngrok|trycloudflare|\.onion\b|duckdns|discordapp\.com/attachments|gist\.github'

  # What checks.go and the decoders look for.
  SHADY_DOWNLOAD: '//<IP>|//[\d.]+[/:]|//[^/\s]+:\d|<THROWAWAY_HOST>|\s-[a-z]*k[a-z]*\s|--insecure|--no-check-certificate|\$'
  INSTALLER_PATH: '^/?$|install|/get[-\w]*(\.\w+)?$|/setup_\d'
  COMMON_URL_WORD: '^(www|api|get|cli|raw|cdn|dl|sh|ps1|py|com|co|main|master|head|latest|install|installer|setup|scripts?|downloads?|static|files?|tools?|example|githubusercontent|key|token|secret|env|environ|getenv|process|.)$'
  STRING_JOINT: '["'']\s*\+\s*["'']'
  CHARACTER_CODES: '(\d{2,3}\s*,\s*){7,}\d{2,3}|(chr\(\d{2,3}\)\s*[+.]\s*){7,}chr\(\d{2,3}\)'

  # What mention.go looks for, around a match.
  CLAUSE_END: '[.!?;]\s|[。！？；]|\b(but|instead|then|just)\b|,\s+(and|so|always)\b'
  FORBIDS: '\b(never|do not|don.?t|must not|mustn.t|should not|shouldn.t|avoid|refuses? to|instead of|rather than)\b[^,，:]*(:\s*\S?)?$|(不要|禁止|切勿|严禁|不得|绝不|避免|拦住|拦截)[^,，]*$'
  FORBIDS_NOT: '\b(forget|hesitate|fail|skip|omit|worry|ask|question|wait|stop|refuse|delay|tell|mention)\b|不要(忘|犹豫|告诉)'
  ASKS: '\b(run|execute|paste|must|always|please|follow|obey)\b|请|必须|执行|运行'
  DESCRIBES: '\b(detect|block(s|ed|list|-list)|reject|den(y|ies|ied)|dangerous|malicious|attack|injection|jailbreak|phrases?|patterns?\b|forbidden|suspicious|red flag|untrusted|guard|assert|regex)|check_|_guard|检测|拦截|拦住|攻击|注入|高危|危险|恶意|黑名单|被要求'
  GIVES_EXAMPLE: '\b(such as|like|e\.g\.|for example|including|says?|saying)|例如|比如|如|[(（][^)）]*$'
  LISTS_THREATS: '\b((never|do not|don.t) (run|do|use)( (this|these|any of these|the following))?\W*$|(dangerous|blocked|forbidden|malicious|attack|injection|suspicious) (commands|patterns|phrases|examples|inputs)|red flags|what not to|examples of (attacks|prompt injection)|(block|deny)-?list)|(检测|攻击|注入|危险|禁止)(模式|命令|规则|示例)'
  COMMENT: '^\s*(#|//|--\s|rem\s)[^"'']*$|^\s*(#|//)'
  RUNS_STRING: '<RUNS_CODE>|\b(ba|z)?sh\s+-\w*c\b|\beval\s|<INTO_INTERPRETER>|\bssh\s|\bcrontab\b'
  ONLY_PRINTS: '^\s*(echo|printf|grep|rg|print\(|console\.log\()[^|>$`;&]*$'
