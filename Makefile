PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4

.PHONY: demo test test-fast test-windows lint bench

demo: .venv/.base
	$(BIN)/python -m bench.demo

test: lint
	$(PYTEST)

test-fast: .venv/.test
	$(PYTEST) -m "not model and not slow"

# Needs wine and micromamba. The demo's model is fetched outside Wine.
test-windows: .venv/.test
	$(BIN)/local-semantics download
	$(BIN)/python tests/windows/wine.py

lint: .venv/.all
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/python -m pyright

bench: .venv/.bench
	$(BIN)/python -m bench.speed
	$(BIN)/python -m bench.load

# Installing compiles the C.
.venv/.base: pyproject.toml setup.py $(wildcard workers/backends/native/c/*)
	$(PYTHON) -m venv .venv
	$(INSTALL) -e .
	touch $@

.venv/.test: pyproject.toml .venv/.base
	$(INSTALL) -e ".[test]"
	touch $@

.venv/.all: .venv/.test
	$(INSTALL) torch==2.13.0 -e ".[torch,ray,lint]"
	touch $@

.venv/.bench: .venv/.all
	$(INSTALL) torch==2.13.0 -e ".[bench]"
	touch $@
