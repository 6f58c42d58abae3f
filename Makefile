# Each target installs what it lacks, or says what to install. docs/development.md describes them.

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := run
# Builds and browser tests fill the machine, and several targets share one binary.
.NOTPARALLEL:

TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
DEBUG_BINARY := $(TARGET)/debug/doorplate
RELEASE_BINARY := $(TARGET)/release/doorplate
# The tests build the debug binary, unless DOORPLATE_BIN names another.
TESTED := $(if $(DOORPLATE_BIN),,build)
WITH_BINARY := DOORPLATE_BIN=$(abspath $(or $(DOORPLATE_BIN),$(DEBUG_BINARY)))

.PHONY: run build release bench lock

run: build
	$(DEBUG_BINARY) serve $(ARGS)

build:
	@scripts/require rust wasm
	cargo build --locked

release:
	@scripts/require rust wasm
	cargo build --locked --release

bench:
	@scripts/require python
	python3 -m bench $(ARGS)

lock:
	scripts/lock
