version: 2
project_name: curator

builds:
  - main: ./cmd/curator
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    tags: [urfave_cli_no_docs]
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README*
      - docs/*
      - {src: cmd/curator/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The curator authors
    description: keep an agent's skills tidy, with every change a git commit
    license: MIT
    section: utils
    dependencies: ["git (>= 1:2.34)"]
    contents:
      - {src: docs/curator.1, dst: /usr/share/man/man1/curator.1}
      - {src: cmd/curator/completions/curator.bash, dst: /usr/share/bash-completion/completions/curator}
      - {src: cmd/curator/completions/curator.zsh, dst: /usr/share/zsh/vendor-completions/_curator}
      - {src: cmd/curator/completions/curator.fish, dst: /usr/share/fish/vendor_completions.d/curator.fish}
      - {src: LICENSE, dst: /usr/share/doc/curator/copyright}
      - {src: docs/*.md, dst: /usr/share/doc/curator/docs/}
