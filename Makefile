PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo down test

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Florada needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable '.[celery,test]'
	touch $@

demo: install
	$(BIN)/florada --workspace demo demo

down: install
	$(BIN)/florada --workspace demo down

test: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadgroup
