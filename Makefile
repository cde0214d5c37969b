PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin

.PHONY: demo test lint format bench screen fit weights clean

demo: .venv/installed
	$(BIN)/replydesk demo

# Idle BLAS threads spin, and would take the cores from the other process.
test: .venv/installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

format: .venv/installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks --data $(DATA) $(ARGS)

screen: .venv/installed-training
	$(BIN)/python -m training.screen.adapter
	$(BIN)/python -m training.screen.words
	$(BIN)/python -m training.screen.thresholds $(DATA)

fit: .venv/installed-training
	$(BIN)/python -m training.desks.adapter
	$(MAKE) weights

weights: .venv/installed
	$(BIN)/python -m training.desks.weights

clean:
	rm -rf .venv

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
