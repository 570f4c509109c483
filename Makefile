PYTHON ?= python3
BIN := .venv/bin
INSTALLER := $(BIN)/pip

.PHONY: install demo down test lint pytest

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Florada needs Python 3.11 or newer: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALLER) install --quiet --requirement requirements.txt --editable '.[celery,test]'
	touch $@

demo: install
	$(BIN)/florada --workspace demo demo

down: install
	$(BIN)/florada --workspace demo down

test: lint pytest

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

pytest: install
	$(BIN)/pytest --numprocesses 2 --dist loadgroup
