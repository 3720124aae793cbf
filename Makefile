# Each target does all the set-up that it needs. ARGS goes to the command: make run ARGS='--config my.yaml'.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode
INSTALLED := .venv/installed
DEV := .venv/installed-dev

.PHONY: run demo test scenarios versus lint lock system test-system versus-system

run: system $(INSTALLED)
	$(BIN)/voiced run $(ARGS)

demo: system $(INSTALLED)
	$(BIN)/voiced demo

test: test-system $(DEV)
	$(BIN)/python -m tests.fetch_models
	$(BIN)/pytest --numprocesses 2 --dist worksteal $(ARGS)

scenarios: system $(DEV)
	$(BIN)/voiced models fetch
	$(BIN)/python -m tests.scenario $(ARGS)

versus: versus-system $(DEV)
	$(BIN)/python -m benchmarks.versus $(ARGS)

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: $(INSTALLED)
	$(BIN)/uv pip compile --quiet --universal --generate-hashes --no-header --python-version 3.11 \
		--group dev pyproject.toml --output-file requirements.lock

system:
	@PYTHON=$(PYTHON) sh scripts/system-packages.sh

test-system:
	@PYTHON=$(PYTHON) sh scripts/system-packages.sh --tests

versus-system:
	@PYTHON=$(PYTHON) sh scripts/system-packages.sh --versus

$(INSTALLED): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "voiced needs Python 3.11 or newer. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	sed -n '/^uv==/,/[^\\]$$/p' requirements.lock > .venv/uv.lock
	$(BIN)/pip install --quiet --disable-pip-version-check --require-hashes --requirement .venv/uv.lock
	$(INSTALL) --require-hashes --constraint requirements.lock --requirement pyproject.toml
	$(INSTALL) --no-deps --editable .
	touch $@

# The test tools are large, and one of them is under the GPL, so users do not get them.
$(DEV): $(INSTALLED)
	$(INSTALL) --require-hashes --requirement requirements.lock
	touch $@
