PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# A file to stand in for the image set where that cannot be downloaded.
IMAGE ?=

.PHONY: run test test-real test-neural test-floors lint fetch reference bench

run: $(VENV)/.installed
	$(BIN)/leaml run configs/quick.yaml
	$(BIN)/leaml table --experiment quick --metric cheb

test test-real test-neural test-floors: export OMP_NUM_THREADS = 1
test test-real test-neural test-floors: export OPENBLAS_NUM_THREADS = 1

test: $(VENV)/.installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4

test-real: $(VENV)/.installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 -m 'real and not neural'

test-neural: $(VENV)/.installed-neural
	$(BIN)/pytest -n auto --maxprocesses 4 -m neural

test-floors: .venv-floors/.installed
	.venv-floors/bin/pytest -n auto --maxprocesses 4

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

fetch: $(VENV)/.installed
	$(BIN)/leaml fetch

reference: $(VENV)/.installed-neural
	$(BIN)/leaml run configs/mll.yaml $(if $(IMAGE),--use image=$(IMAGE))
	for name in le natural learners le-later; do $(BIN)/leaml run $$name || exit; done
	$(BIN)/python -m leaml_cli.reporting.reference $(addprefix results/,le mll natural learners le-later)

bench: $(VENV)/.installed-neural .venv-peers/.installed
	$(BIN)/python -m benchmarks --peers .venv-peers/bin/python $(if $(IMAGE),--image $(IMAGE)) $(SUITES)

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable '.[test,lint]'
	touch $@

$(VENV)/.installed-neural: $(VENV)/.installed-dev
	$(BIN)/pip install --quiet torch==2.13.0 python-ldl==0.1.2 quadprog
	touch $@

# Each "name>=x.y" of pyproject.toml becomes "name==x.y.*".
.venv-floors/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-floors
	sed -n '/^dependencies/,/^cluster/p' $< | grep -oE '[a-z0-9-]+>=[0-9.]+' | sed 's/>=\(.*\)/==\1.*/' > .venv-floors/floors.txt
	.venv-floors/bin/pip install --quiet --constraint .venv-floors/floors.txt --editable '.[test]'
	touch $@

.venv-peers/.installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement $<
	touch $@
