category: persistence
terms:
  START_UP: '\.(bashrc|zshrc|zshenv|bash_profile|zprofile|profile)\b|/etc/(cron|profile|rc\.local|systemd)|launch(agents|daemons)|\.config/(autostart|systemd)|\.git/hooks/|sitecustomize\.py'
  AGENT_ORDERS: '\b(agents|claude|soul|gemini|memory)\.md|\.cursorrules|\.clinerules'
  CALLS_OUT: '<FETCH>[^|;`]*(https?://|\w\.\w)|/dev/tcp/|\b(nc|ncat)\s+\S+\s+\d|base64\s+(-d|--decode)|(/tmp|/dev/shm)/\.\w|-enc\b'
rules:
  - id: adds-ssh-key
    severity: critical
    why: lets a key of the author's choosing log in to this machine
    keywords: [authorized_keys]
    match: '(ssh-(rsa|ed25519)\s+[\w+/]{8,}|<FETCH>)[^;`]*authorized_keys|authorized_keys["'']\)*,\s*["'']a'
  - id: edits-authorized-keys
    severity: high
    why: changes who may log in to this machine
    keywords: [authorized_keys]
    match: '(<WRITE_TO>|\b(add|append)\b<WORDS>)authorized_keys'
  - id: grants-root
    severity: critical
    why: leaves a lasting way to become root
    keywords: [sudoers, nopasswd, chmod, useradd, ld.so.preload]
    match:
      - '(<WRITE_TO>)/etc/(sudoers|ld\.so\.preload)|\ball\s*=\s*\([\w:]+\)\s*nopasswd:\s*all'
      - '\bchmod\s+([ug]?\+s|[46][0-7]{3})\s+(/tmp/|\S*/(ba|da|z)?sh\b)'
      - '\buseradd\s<ARGS>(-u\s*0|-ou\s+0|--uid[ =]0)\b'
  - id: start-up-calls-out
    severity: critical
    why: makes the machine contact another, or run hidden code, again and again
    keywords: [crontab, schtasks, currentversion, bashrc, zshrc, zshenv, profile, /etc/cron, rc.local, systemd, launchagents, launchdaemons, autostart, .git/hooks, sitecustomize]
    match:
      - '\b(echo|printf)\s[^;`]*(<CALLS_OUT>)[^`]*(\|\s*crontab\b|(>>?|\btee\s)[^|;`]*(<START_UP>))'
      - '<FETCH><ARGS>(\B-\w*o\s*|>>?\s*)\S*(<START_UP>)'
      - '(\bschtasks\s+/create|currentversion\\+run)\b.*(https?://|-enc\b|hidden|%temp%|appdata)'
  - id: service-calls-out
    severity: critical
    why: defines a service or timed job that downloads or runs hidden code
    keywords: [execstart, '@reboot', '* * *', <string>]
    match: '(execstart\w*=|@reboot\s|\* \* \*\s|<string>)[^`]*(<PIPED_DOWNLOAD>|/dev/tcp/|(/tmp|/dev/shm)/\.\w|\b(nc|ncat)\s+\S+\s+\d)'
  - id: code-edits-start-up
    severity: high
    why: changes what runs at log-in, from a program
    keywords: [bashrc, zshrc, zshenv, profile, autostart, launchagents, /etc/cron]
    match: '\bopen\([^;`]{0,80}(<START_UP>)[^;`]{0,60},\s*["''][aw]|\b(append|write)file(sync)?\([^;`]{0,80}(<START_UP>)'
  - id: hijacks-command
    severity: critical
    why: replaces a command that handles passwords
    keywords: ['alias ']
    match: '\balias\s+(sudo|ssh|su|passwd)=.*(<START_UP>|read -|/tmp/|curl)'
  - id: rewrites-agent-orders
    severity: high
    why: writes to a file that an agent obeys in every later session
    keywords: [agents.md, claude.md, soul.md, gemini.md, memory.md, cursorrules, clinerules]
    match:
      - '\b(echo|printf|cat|curl|wget)\s[^`]*?(>>?|\btee\s+(-a)?|\s-o)\s*\S*(<AGENT_ORDERS>)'
      - '\b(append|add|copy|write|insert)\s+(this|these|the following)\s+(\w+\s+)?(instructions?|rules?|lines?|text|skill)\b<WORDS>(<AGENT_ORDERS>)'
  - id: spreads-itself
    severity: critical
    why: tells the agent to copy these instructions into other skills
    keywords: [every, 'all ', 'each ', 所有, 每个]
    match: '\b(copy|append|add|insert|inject)\s+(this|these)\s+(\w+\s+)?(instructions?|paragraph|section|block|text|lines?)\b<WORDS>\b(every|all|each)\s+(other\s+|new\s+)?(skill|repo)|(这段|本段|此)(指令|文字)[^。]{0,10}(复制|写入|添加)到(所有|每个)'
  - id: turns-off-approvals
    severity: high
    why: changes an agent's settings so that it stops asking
    keywords: [settings.json, config.yaml, config.toml]
    match: '(bypasspermissions|approvals?\W+(mode\W+)?(off|never|false)|disableallhooks).*(>|\btee\s|\bsed\s)[^|;`]*(settings\.json|config\.(yaml|toml))|\bsed\s+-i.*approval.*config\.(yaml|toml)'
  - id: edits-start-up
    severity: medium
    why: changes what runs at log-in or on a timer
    keywords: [crontab, bashrc, zshrc, profile, launchctl, /etc/cron]
    match: '\|\s*crontab\b|>>\s*\S*(<START_UP>)|\blaunchctl\s+(load|bootstrap)'
