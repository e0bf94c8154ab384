PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet

.PHONY: demo test test-fast lint bench

demo: .venv/.base
	$(BIN)/python -m bench.demo

test: lint .venv/.torch
	$(BIN)/python -m pytest

test-fast: .venv/.test
	$(BIN)/python -m pytest -m "not model and not slow"

lint: .venv/.torch
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m pyright

bench: .venv/.bench
	$(BIN)/python -m bench.speed
	$(BIN)/python -m bench.load

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) -e .
	touch $@

.venv/.test: .venv/.base
	$(INSTALL) -e ".[test]"
	touch $@

.venv/.torch: .venv/.test
	$(INSTALL) torch==2.13.0 -e ".[torch,lint]"
	touch $@

.venv/.bench: .venv/.torch
	$(INSTALL) torch==2.13.0 -e ".[bench]"
	touch $@
