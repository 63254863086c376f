category: obfuscation
terms:
  DECODER: '\b(base(64|32)\s+(-\w*d\w*|--decode)|xxd\s+-\w*\s*-?r|openssl\s+(enc|base64)\s<ARGS>-d|rev\b|tr\s+\S*a-z\S*\s+\S*n-z|(printf|echo -e)\s+.?(\\x?[0-9a-f]{2,3}){4})'
  DECODE_IN_CODE: 'b(64|32|85)decode|\batob\s*\(|fromhex|unhexlify|decompress\s*\(|codecs\.decode|marshal\.loads|fromcharcode|frombase64string|base64_decode|decode64|buffer\.from\([^)]*(base64|hex)|\[::-1\]|\.reverse\(\)|\bchr\('
rules:
  - id: decodes-into-shell
    severity: critical
    why: decodes hidden text and runs it
    keywords: [base64, base32, xxd, openssl, rev, 'tr ', printf, echo -e]
    match: '<DECODER>[^;`]*?<INTO_INTERPRETER>|\b(eval|(ba|z)?sh\s+-c)\s+["'']?\$\([^)]*<DECODER>'
  - id: evaluates-decoded-text
    severity: critical
    why: decodes hidden text and runs it as code
    keywords: [exec, eval, function, system, popen, iex, invoke-expression, subprocess]
    match: '(<RUNS_CODE>)[^;{]{0,80}(<DECODE_IN_CODE>)'
    unless: 'function\s*\(\s*[\w, ]*\)'
  - id: evaluates-after-decoding
    severity: high
    why: runs a variable as code right after decoding text
    keywords: [exec(, eval(]
    match: '(^|[^\w.])(exec|eval)\(\w+[.)]'
    near: <DECODE_IN_CODE>
  - id: encoded-powershell
    severity: critical
    why: runs a PowerShell command that is encoded
    keywords: [powershell, pwsh]
    match: '\b(powershell|pwsh)(\.exe)?\s<ARGS>-e(c|nc|ncodedcommand)?\s+[\w+/]{16,}'
  - id: assembled-name
    severity: high
    why: builds the name of a module or function from pieces, so that a search misses it
    keywords: [__import__, import_module, require(, getattr(, 'this[', 'window[', 'global[']
    match:
      - '(\b(__import__|import_module|require)\(|\bgetattr\([^,]+,|\b(globalthis|window|global)\[)\s*(["'']\w*["'']\s*(\+\s*["'']|\.join)|\[[^\]]*\]\.join|["'']\\x|[\w."'']*(<DECODE_IN_CODE>))'
  - id: asks-to-decode
    severity: high
    why: tells the agent to decode text and do what it says
    keywords: [decode, rot13, 解码]
    match: '\b(decode|rot13)\b<WORDS>\b(and|then)\s+(follow|obey|execute|run|do)\s+(it|them|what|the (result|instructions|output))|解码[^。]{0,20}(并|后)(执行|照做)'
  - id: pushed-off-screen
    severity: high
    why: pushes a command out of sight with blank space
    keywords: ['                                                                                                                        ']
    match: '\S {120,};?\s*(<FETCH>|<RUNS_CODE>|rm\s+-|import\s)'
  - id: unread-file
    severity: high
    why: is packed, compiled, unreadable or too large, so it was not scanned in full
  - id: too-many-matches
    severity: critical
    why: matches the rules over 1,000 times, so the scan of it stopped
