HERMES_VERSION := 0.19.0
HERMES_VENV ?= $(CURDIR)/.cache/hermes-$(HERMES_VERSION)
BENCH ?= .

.PHONY: build demo test lint e2e bench

build:
	CGO_ENABLED=0 go build -o bin/curator ./cmd/curator

demo: build
	bin/curator demo

test:
	go test $(TESTFLAGS) ./...

lint:
	go vet -tags e2e,bench ./...
	golangci-lint run ./...

e2e: $(HERMES_VENV)/bin/hermes
	HERMES_VENV=$(HERMES_VENV) go test -tags e2e -count=1 ./e2e/...

bench: $(HERMES_VENV)/bin/hermes
	HERMES_VENV=$(HERMES_VENV) go test -tags bench -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 60m -v ./bench

$(HERMES_VENV)/bin/hermes:
	python3 -m venv $(HERMES_VENV)
	$(HERMES_VENV)/bin/pip install --quiet hermes-agent==$(HERMES_VERSION)
