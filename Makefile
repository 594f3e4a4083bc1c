PYTHON ?= python3
BIN := .venv/bin
PINS := --constraint constraints.txt

.PHONY: train test lint test-quick test-slow browser benchmark docs

train: .venv/installed-base
	$(BIN)/python -m training.train configs/flip_ppo.yaml

test: .venv/installed-dev
	$(MAKE) --no-print-directory --jobs 2 lint test-quick

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test-quick: .venv/installed-dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q --numprocesses 2

test-slow: .venv/installed-dev .venv/installed-slow .venv-trainers/installed browser
	$(BIN)/pytest -q --numprocesses 2 tests/uno_env tests/agents  # again, as users run them: without bounds checks
	ALL_EXAMPLES=1 NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q --numprocesses 2 -m hypothesis
	$(BIN)/pytest -q --numprocesses 2 -m slow --durations 10

# As root on Debian this takes Chromium and Xvfb from apt. Elsewhere Playwright fetches a Chromium if there is none.
browser: .venv/installed-slow
	@if [ "$$(id -u)" = 0 ] && command -v apt-get > /dev/null; then \
		{ command -v chromium && command -v xvfb-run && command -v xauth; } > /dev/null || \
		{ apt-get update --quiet && apt-get install --quiet --yes chromium xvfb xauth; }; \
	elif ! { command -v chromium || command -v chromium-browser || command -v google-chrome; } > /dev/null; then \
		$(BIN)/playwright install chromium; \
	fi

benchmark: .venv/installed-benchmark
	$(BIN)/python -m benchmarks.speed

docs: .venv/installed-base
	$(BIN)/python -m docs.generate

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed-base: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet $(PINS) --editable .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet $(PINS) --editable ".[$*]"
	touch $@

# RLlib pins an older Gymnasium and Tianshou an older pandas, so other trainers get an environment of their own.
.venv-trainers/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-trainers
	grep -Ev '^(gymnasium|pandas|filelock)==' constraints.txt > .venv-trainers/constraints.txt
	.venv-trainers/bin/pip install --quiet --constraint .venv-trainers/constraints.txt --editable ".[rllib]" tianshou torchrl trl
	touch $@
