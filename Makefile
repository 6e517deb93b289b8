PYTHON ?= python3
BIN := .venv/bin
C_FILES := $(wildcard native/*.[ch] native/kernels/*.[ch] native/lanes/*.[ch])
BUILD_INPUTS := pyproject.toml setup.py native/build.py native/blst/Cargo.lock $(C_FILES)

.PHONY: report peers test lint format clean

## Measures this machine and writes results/report.html. ARGS goes to the command line.
report: .venv/core
	$(BIN)/python -m experiments.run $(ARGS)

## Times the library beside other implementations.
peers: .venv/tools
	$(BIN)/python -m experiments.run peers $(ARGS)

## The static checks, every test on the fastest kernel, and the library's again on the portable one.
test: lint
	$(BIN)/pytest -q
	ACCUMULATORS_KERNEL=portable $(BIN)/pytest -q --ignore=tests/experiments --ignore=tests/kernels --ignore=tests/project

lint: .venv/tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/clang-format --dry-run --Werror $(C_FILES)
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/tools
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(BIN)/clang-format -i $(C_FILES)

clean:
	rm -rf .venv build dist *.egg-info accumulators/_native/*.so

$(BIN)/pip:
	@$(PYTHON) -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' || { \
		echo "error: this needs Python 3.11 or later with venv: sudo apt-get install python3 python3-venv"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/core: $(BUILD_INPUTS) | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/tools: $(BUILD_INPUTS) | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[test,lint,notebooks,peers]'
	@touch $@ .venv/core
