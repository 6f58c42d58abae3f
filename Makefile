# Each target installs what it lacks, or says what to install. docs/development.md describes them.

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := run
# A build or a browser fills the machine, and several targets share one binary.
.NOTPARALLEL:

TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
# What tests the binary builds a debug one first, unless DOORPLATE_BIN names another.
BINARY := $(if $(DOORPLATE_BIN),,build)
WITH_BINARY := DOORPLATE_BIN=$(abspath $(or $(DOORPLATE_BIN),$(TARGET)/debug/doorplate))
# Expanded only by a recipe that uses it, so `make run` installs no Python.
VENV = $(or $(shell tools/scripts/venv tools),$(error the Python tools could not be installed))/bin
RUFF = cd tools && $(VENV)/ruff --config pyproject.toml
PYTEST = cd tools && $(WITH_BINARY) $(VENV)/pytest
PYTHON := PYTHONPATH=$(CURDIR)/tools python3
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/doorplate
SEARCH_MODEL := $(or $(DOORPLATE_SEARCH_MODEL),$(CACHE)/search-model)
WITH_MODEL := DOORPLATE_SEARCH_MODEL="$(SEARCH_MODEL)"
NODE_PACKAGES := tools/node_modules/.package-lock.json
BROWSER_PACKAGES := end2end/node_modules/.package-lock.json

.PHONY: run build release test test-tools lint lint-rust lint-js lint-python lint-shell format lock \
	test-sqlite test-postgres test-interop test-browser real-model faults fixture fuzz bench quality dist check-dist

run: build
	@$(WITH_MODEL) $(TARGET)/debug/doorplate download-search-model || echo "Skills will be searched by words alone."
	@$(WITH_MODEL) $(TARGET)/debug/doorplate serve $(ARGS)

build:
	@tools/scripts/require rust wasm
	cargo build --locked

release:
	@tools/scripts/require rust wasm
	cargo build --locked --release

test: test-tools lint test-sqlite test-postgres test-interop test-browser

# All at once and first, so that whoever cannot install them hears of it before the long builds.
test-tools:
	@tools/scripts/require rust wasm rustfmt clippy node python shellcheck postgres pgbouncer curl jq nginx openssl tinyproxy chromium

lint: lint-shell lint-python lint-js lint-rust

lint-rust:
	@tools/scripts/require rust wasm rustfmt clippy
	cargo fmt --all --check
	cargo fmt --check --manifest-path tools/bench/peers/rust/Cargo.toml
	cargo clippy --locked --workspace --exclude frontend --all-targets -- -D warnings
	cargo clippy --locked --package frontend --target wasm32-unknown-unknown -- -D warnings
	cargo clippy --locked --examples --manifest-path tools/bench/peers/rust/Cargo.toml --target-dir $(TARGET)/peers -- -D warnings

lint-js: $(NODE_PACKAGES) $(BROWSER_PACKAGES)
	npm run --silent --prefix tools lint
	npm run --silent --prefix end2end lint

lint-python:
	$(RUFF) format --check ..
	$(RUFF) check ..
	tools/scripts/check-python-types

lint-shell:
	@tools/scripts/require shellcheck
	shellcheck .ci/run tools/scripts/* tools/interop/real_model/serve

format: $(NODE_PACKAGES)
	@tools/scripts/require rust rustfmt
	cargo fmt --all
	$(RUFF) format ..
	npm run --silent --prefix tools format

lock:
	tools/scripts/lock

test-sqlite:
	@tools/scripts/require rust wasm
	env -u DOORPLATE_TEST_POSTGRES cargo test --locked $(ARGS)

test-postgres:
	@tools/scripts/require rust wasm python postgres
	$(PYTHON) -m rig.postgres cargo test --locked $(ARGS)

test-interop: $(BINARY) $(NODE_PACKAGES)
	@tools/scripts/require rust postgres pgbouncer curl jq nginx openssl tinyproxy
	$(PYTEST) $(ARGS)

test-browser: $(BINARY) $(BROWSER_PACKAGES)
	@tools/scripts/require chromium
	$(WITH_BINARY) npm test --prefix end2end -- $(ARGS)

real-model: $(BINARY) $(NODE_PACKAGES)
	$(PYTEST) interop/real_model --capture=no $(ARGS)

# Its bounds on memory and waiting are those of a release.
faults: $(if $(DOORPLATE_BIN),,release)
	@tools/scripts/require python postgres
	DOORPLATE_BIN=$(abspath $(or $(DOORPLATE_BIN),$(TARGET)/release/doorplate)) $(PYTHON) -m faults $(ARGS)

fixture:
	@tools/scripts/require python postgres
	$(PYTHON) -m freeze $(ARGS)

fuzz:
	@tools/scripts/require rust
	tools/scripts/fuzz $(ARGS)

bench:
	@tools/scripts/require python
	$(PYTHON) -m bench $(ARGS)

quality: $(BINARY)
	@tools/scripts/require rust python node
	$(WITH_MODEL) $(or $(DOORPLATE_BIN),$(TARGET)/debug/doorplate) download-search-model
	$(PYTHON) -m quality $(CACHE)/quality
	cargo run --locked --release --package doorplate-search --example quality -- "$(SEARCH_MODEL)" $(CACHE)/quality/* $(ARGS)

dist: release
	tools/scripts/dist $(TARGET)/release/doorplate

check-dist: dist
	tools/scripts/check-dist $(ARGS)

$(NODE_PACKAGES): tools/package-lock.json
$(BROWSER_PACKAGES): end2end/package-lock.json
$(NODE_PACKAGES) $(BROWSER_PACKAGES):
	@tools/scripts/require node
	npm ci --ignore-scripts --prefix $(dir $(@D))
