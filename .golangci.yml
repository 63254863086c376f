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
      # Imports point down the layers of docs/architecture.md. Each layer may import only what it lists, and a package
      # that no rule names is in the lowest. So a new package has to be given its place.
      rules:
        formats-and-tools:
          files:
            - "!$test"
            - "!**/{cmd/curator,e2e,bench,testenv,*test}/**"
            - "!**/{transitions,consolidate,hooks,repo}/**"
            - "!**/internal/{compare,console,cost,demo,doctor,find,history,install,lint,review,run}/**"
            - "!**/internal/{schedule,setup,status,syncing,similar/overlap}/**"
            - "!**/{guard,internal/library,internal/change,internal/links,internal/project}/*.go"
          list-mode: lax
          deny: [{pkg: curator/, desc: formats and tools are the lowest layer}]
          allow: [
            curator/guard/shell, curator/internal/agent, curator/internal/diff, curator/internal/durable,
            curator/internal/hermes, curator/internal/hint, curator/internal/interrupt, curator/internal/library/layout,
            curator/internal/llm, curator/internal/regular, curator/internal/secrets, curator/internal/settings,
            curator/internal/similar/terms, curator/internal/skillmd, curator/internal/text,
          ]
        model-and-door:
          files: ["**/{guard,repo,internal/library,internal/change,internal/links,internal/project,internal/install/records}/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: curator/, desc: "features call repo, and repo calls the model, never the reverse"}]
          allow: [
            curator/guard, curator/internal/agent, curator/internal/change, curator/internal/diff,
            curator/internal/durable, curator/internal/gitstore, curator/internal/hermes, curator/internal/hint,
            curator/internal/install/records, curator/internal/interrupt, curator/internal/library,
            curator/internal/links, curator/internal/npxlock, curator/internal/project,
            curator/internal/regular, curator/internal/scan, curator/internal/secrets, curator/internal/settings,
            curator/internal/similar/terms, curator/internal/skillmd, curator/internal/text,
          ]
        guard:
          files: ["**/guard/**", "!$test"]
          deny:
            - {pkg: curator/internal/gitstore, desc: the guard is handed the locks and imports no git code}
            - {pkg: curator/internal/change, desc: the guard is handed the locks and imports no git code}
        features:
          files: ["!$test", "!**/{cmd/curator,e2e,bench,testenv,*test}/**"]
          deny:
            - {pkg: github.com/urfave/cli, desc: only commands parse the command line}
            - {pkg: curator/internal/testenv, desc: it is for tests}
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
