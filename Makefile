HERMES_VERSION := 0.19.0
HERMES_VENV ?= $(CURDIR)/.cache/hermes-$(HERMES_VERSION)
AGENTS := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 skills@1.7.4
AGENTS_DIR ?= $(CURDIR)/.cache/agents
BENCH ?= .
QUALITY_DIR ?= .cache/quality
STAGE ?= .*
SMALL_MODEL := .cache/smollm2-135m.gguf
MODEL_GGUF ?= $(SMALL_MODEL)
VERSION ?= $(shell git describe --tags --match 'v*' --always --dirty 2>/dev/null)
# The tag leaves out a Markdown library that every hook call would pay for at start-up.
BUILDFLAGS = -tags urfave_cli_no_docs -ldflags '-s -w -X main.release=$(VERSION)'
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)

.PHONY: install uninstall deb cross docs
.PHONY: build demo test race lint e2e e2e-model e2e-quality bench hermes

build:
	CGO_ENABLED=0 go build $(BUILDFLAGS) -o bin/curator ./cmd/curator

demo: build
	bin/curator demo

install: build
	packaging/install.sh install '$(DESTDIR)' '$(PREFIX)'

uninstall:
	packaging/install.sh remove '$(DESTDIR)' '$(PREFIX)'

deb: export GOFLAGS += -trimpath
deb: build
	packaging/deb.sh '$(VERSION)'

cross:
	set -e; for target in linux/amd64 darwin/arm64 windows/amd64; do \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} go build $(BUILDFLAGS) -o dist/cross/$$target/ ./cmd/curator; \
	done

docs:
	go test ./cmd/curator -run '^TestReferenceIsCurrent$$' -update

test:
	go test -timeout 20m $(TESTFLAGS) ./...

# The detector needs every package compiled once more, so it runs only where goroutines share memory.
race:
	CGO_ENABLED=1 go test -vet=off -race -short ./consolidate/judge ./internal/console ./internal/gitstore \
		./internal/library ./internal/agent/records ./internal/install/hub ./internal/similar/search ./repo

lint:
	go vet -tags e2e,e2e_model,bench ./...
	golangci-lint run ./...

e2e: hermes agents
	HERMES_VENV=$(HERMES_VENV) AGENTS_DIR=$(AGENTS_DIR) go test -tags e2e -count=1 ./e2e/...

e2e-model: $(MODEL_GGUF)
	MODEL_GGUF=$(abspath $(MODEL_GGUF)) go test -tags e2e_model -count=1 -timeout 45m -v ./e2e/model

e2e-quality: hermes
	HERMES_VENV=$(HERMES_VENV) QUALITY_DIR=$(abspath $(QUALITY_DIR)) \
		go test -tags e2e_model -count=1 -timeout 0 -v -run '^TestQuality$$/^($(STAGE))$$' ./e2e/quality

$(SMALL_MODEL):
	python3 -m venv .cache/gguf
	.cache/gguf/bin/pip install --quiet gguf==0.19.0 huggingface_hub
	.cache/gguf/bin/python e2e/model/fetch.py $@

bench: hermes agents
	HERMES_VENV=$(HERMES_VENV) AGENTS_DIR=$(AGENTS_DIR) go test -tags bench -run '^$$' -bench '$(value BENCH)' -benchtime 1x -timeout 60m -v ./bench

hermes: $(HERMES_VENV)/bin/hermes

$(HERMES_VENV)/bin/hermes:
	python3 -m venv $(HERMES_VENV)
	$(HERMES_VENV)/bin/pip install --quiet hermes-agent==$(HERMES_VERSION)

.PHONY: agents
agents: $(AGENTS_DIR)/node/bin/node
	[ "$$(cat $(AGENTS_DIR)/installed 2>/dev/null)" = '$(AGENTS)' ] || { \
		PATH=$(AGENTS_DIR)/node/bin:$$PATH npm install --prefix $(AGENTS_DIR) --no-save --no-audit --no-fund $(AGENTS) && \
		echo '$(AGENTS)' >$(AGENTS_DIR)/installed; }

# skills needs Node.js 22.20. The system's serves if it is that new.
$(AGENTS_DIR)/node/bin/node:
	if node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 100 + +b < 2220 ? 1 : 0)'; \
	then mkdir -p $(@D) && ln -sf "$$(command -v node)" $@; \
	else micromamba create --quiet --yes --prefix $(AGENTS_DIR)/node --channel conda-forge nodejs=22.22; fi
