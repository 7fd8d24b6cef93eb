PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-install test-peers bench lint setup browser

demo: .venv/.demo
	$(BIN)/hitl demo

# Compiled first: with PYTHONDONTWRITEBYTECODE, each process that a test starts would do it again.
test: setup browser
	$(BIN)/python -m compileall -q hitl_jupyter
	$(BIN)/pytest -n 4 --dist worksteal $(ARGS)

test-install: setup browser
	$(BIN)/pytest -m install $(ARGS)

test-peers: setup browser
	$(BIN)/pytest -m peers $(ARGS)

bench: setup
	$(BIN)/python tests/bench/run.py

lint: .venv/.dev js/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	for system in win32 darwin; do $(BIN)/mypy --platform $$system --cache-dir .mypy_cache/$$system || exit; done
	$(BIN)/lint-imports
	$(BIN)/python tests/support/import_cycles.py
	cd js && npx tsc

setup: .venv/.dev .venv-oldest/.done

# Playwright's own download is refused on closed networks, where Debian's package may still be had.
browser: .venv/.dev
	@command -v chromium-headless-shell \
	  || { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium-headless-shell fonts-noto-cjk; } \
	  || command -v chromium || command -v chromium-browser || command -v google-chrome \
	  || $(BIN)/playwright install chromium

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode

.venv/.demo: pyproject.toml | $(BIN)/uv
	$(INSTALL) --python .venv --editable ".[demo]"
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/uv
	$(INSTALL) --python .venv --editable ".[apprise,slack,demo,mcp]" --group dev
	touch $@

.venv-oldest/.done: pyproject.toml | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-oldest
	$(INSTALL) --python .venv-oldest --editable . --group oldest
	touch $@

js/node_modules: js/package-lock.json
	cd js && npm ci --no-audit --no-fund
	touch $@
