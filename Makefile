PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: verify test lint

verify: .venv/.installed
	$(BIN)/pytest verify/ $(ARGS)

test: .venv/.installed
	$(BIN)/pytest tests/ $(ARGS)

lint: .venv/.linters
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: try make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) '.[test]'
	@touch $@

.venv/.linters: .venv/.installed
	$(INSTALL) '.[lint]'
	@touch $@
