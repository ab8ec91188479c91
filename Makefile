# docs/book.md explains the targets.
PYTHON ?= python3
JOBS ?= 2

BIN := .venv/bin
ifneq ($(wildcard ../shared/data),)
export CTESTLAB_DATA ?= $(abspath ../shared/data)
endif

.PHONY: book test lint bench results notebooks requirements setup

book: setup
	@$(BIN)/ctestlab book $(ARGS)

# One thread for each process, since JOBS of them share the cores.
test: setup
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 $(BIN)/pytest -n $(JOBS) $(ARGS)

lint: .venv/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

bench: setup
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable ".[bench]"
	$(BIN)/python -m benchmarks $(PARTS)

results notebooks: setup
	$(BIN)/python -m ctestlab.book $@ $(CHAPTERS)

# Pins what is installed, and so must not first go back to the old pins.
requirements: | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python scripts/pin_requirements.py

setup: .venv/.models

# pocketsphinx has no wheel for Python 3.14.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' || { \
	  echo "ctestlab needs Python 3.11 to 3.13, but $(PYTHON) gives: $$($(PYTHON) --version 2>&1)"; \
	  echo "Name another one, as in: make $(MAKECMDGOALS) PYTHON=python3.13"; exit 2; } >&2
	$(PYTHON) -m venv .venv

.venv/.installed: requirements.txt pyproject.toml | $(BIN)/pip
	@echo "Installing the packages into .venv, which takes some minutes the first time"
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable ".[dev]"
	@touch $@

.venv/.models: .venv/.installed
	@echo "Fetching the pretrained models, about 600 MB the first time"
	$(BIN)/python -m ctestlab.book models
	@touch $@
