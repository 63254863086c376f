category: secret
rules:
  - id: embedded-key
    severity: critical
    why: holds a credential
  - id: possible-secret
    severity: high
    why: holds what looks like a credential
