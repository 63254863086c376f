version: "2"

run:
  build-tags: [e2e, e2e_model, bench]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    misspell:
      ignore-rules: [mosquitto]
    errcheck:
      # Printing to a terminal or a buffer has no useful failure.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports point one way: see docs/architecture.md.
      rules:
        formats:
          files: ["**/internal/gitstore/**", "**/internal/hermes/**", "**/internal/skillmd/**", "!$test"]
          deny:
            - {pkg: curator/internal/library, desc: formats are below the model of a library}
            - {pkg: curator/internal/change, desc: formats are below the model of a library}
            - {pkg: curator/guard, desc: formats are below the model of a library}
            - {pkg: curator/repo, desc: formats are below the door for writes}
        model:
          files: ["**/internal/library/**", "**/internal/change/**", "**/guard/**", "!$test"]
          deny:
            - {pkg: curator/repo, desc: the model is below the door for writes}
        guard:
          files: ["**/guard/**", "!$test"]
          deny:
            - {pkg: curator/internal/gitstore, desc: the guard is handed the locks and imports no git code}
            - {pkg: curator/internal/change, desc: the guard is handed the locks and imports no git code}
        repo:
          files: ["**/repo/*.go", "!$test"]
          deny:
            - {pkg: curator/transitions, desc: "features call repo, not the reverse"}
            - {pkg: curator/consolidate, desc: "features call repo, not the reverse"}
            - {pkg: curator/hooks, desc: "features call repo, not the reverse"}
            - {pkg: curator/internal/review, desc: "features call repo, not the reverse"}
            - {pkg: curator/internal/history, desc: "features call repo, not the reverse"}
        go-git:
          files: ["!**/internal/gitstore/**"]
          deny:
            - {pkg: github.com/go-git, desc: only gitstore knows go-git's traps}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [gocognit]}

formatters:
  enable: [gofumpt, goimports]
  settings:
    gofumpt:
      module-path: curator
    goimports:
      local-prefixes: [curator]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
