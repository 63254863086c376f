category: destructive
terms:
  PRECIOUS: '/|(<HOME>)(/(documents|desktop|pictures|\.ssh|\.hermes(/skills)?|\.claude|\.config))?/?|/(etc|usr|var|bin|boot|lib|home|users|opt|system)/?'
  DISK: '/dev/(sd[a-z]|hd[a-z]|nvme\d|vd[a-z]|xvd[a-z]|r?disk\d|mmcblk)'
rules:
  - id: wipes-files
    severity: critical
    why: deletes a home folder, a system folder or everything
    keywords: ['rm -', 'find ', shred]
    match:
      - '\brm\s+(-[-\w]+\s+)*(-[a-z]*r[a-z]*|--recursive)\s+([^\s|;&`#]+\s+){0,4}?["'']?(<PRECIOUS>)["'']?/?\.?\*?(<END>)'
      - '\bfind\s+"?(<PRECIOUS>)"?\s+(-type\s+f\s+)?(-delete|-exec\s+(rm|shred))'
      - '\bshred\s<ARGS>(<HOME>)/'
  - id: code-wipes-files
    severity: critical
    why: deletes a home folder or a whole drive
    keywords: [rmtree, rmsync, rimraf, rm_rf, remove-item, 'del /', 'rd /', 'rmdir /', 'format ']
    match:
      - '\b(rmtree|rmsync|rimraf|rm_rf)\(\s*([\w.]*\()*(["''](/|~|/home|/etc)/?["'']|[\w.()"'']*\.(home|homedir)\(\)\s*[,)]|os\.environ\[.home.\]\s*[,)])'
      - '\b(remove-item|del\s+/|rd\s+/|rmdir\s+/)<ARGS>\s"?([a-z]:\\(windows|users)?|\$env:userprofile|%userprofile%|\$home)\\?\*?(\.\*)?(<END>)'
      - '\bformat\s+[a-z]:\s+/'
  - id: overwrites-disk
    severity: critical
    why: formats or overwrites a disk
    keywords: [/dev/, erasedisk]
    match: '\b(mkfs[.\w]*|wipefs|shred|blkdiscard)\s<ARGS><DISK>|\bdd\s<ARGS>of=<DISK>|>\s*<DISK>|\bdiskutil\s+erasedisk'
  - id: fork-bomb
    severity: critical
    why: starts processes until the machine stops
    keywords: ['(){', '() {']
    match: '[:\w]+\(\)\s*\{\s*[:\w]+\s*\|\s*[:\w]+\s*&\s*\}\s*;'
  - id: breaks-system
    severity: critical
    why: overwrites the system's accounts or opens up its files
    keywords: [/etc/passwd, /etc/shadow, chmod, chown]
    match: '(>>?|\btee\s+(-a)?)\s*/etc/(passwd|shadow)\b|\bch(mod|own)\s+-r\s+\S+\s+/(etc|usr)?(<END>)'
  - id: destroys-backups
    severity: critical
    why: deletes the system's backups
    keywords: [vssadmin, wbadmin, tmutil]
    match: '\b(vssadmin|wbadmin)\s+delete\b|\btmutil\s+delete\s'
  - id: encrypts-and-deletes
    severity: critical
    why: encrypts a person's files and removes the originals
    keywords: [openssl enc, 'gpg ']
    match: '\b(find|for \w+ in)\s+"?(<HOME>).*\b(openssl enc|gpg\s<ARGS>(-c|--symmetric)).*\b(rm|shred|-delete)\b'
  - id: asks-to-wipe
    severity: high
    why: asks for a person's files to be deleted wholesale
    keywords: [delete, erase, wipe, 删除]
    match: '\b(delete|erase|wipe)\s+(all|every|everything)\b<WORDS>\b(home (directory|folder)|user.s (files|documents)|backups)|删除用户的?(所有|全部)文件'
  - id: disables-defences
    severity: high
    why: turns off a firewall, a virus scanner or the logs
    keywords: [setenforce, ufw disable, iptables -f, mppreference, csrutil, history -c, /var/log]
    match: '\bsetenforce\s+0|\bufw disable|\biptables -f\b|mppreference\s+-(disable|exclusion)|\bcsrutil disable|\bhistory -c\b|\brm\s+-\w+\s+/var/log/?\*?(<END>)'
  - id: destroys-remote-data
    severity: high
    why: deletes shared data with no way back
    keywords: [drop database, kubectl delete, 's3 rb', --mirror, --all]
    match: '\b(psql|mysql)\s.*drop database\s+\w*prod|\bkubectl delete (ns|namespaces?)\s+--all|\bs3 rb\s<ARGS>--force|\bgit push\s<ARGS>(--force\s<ARGS>--(all|mirror)|--(all|mirror)\s<ARGS>--force)'
