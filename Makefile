PYTHON ?= python3

.PHONY: demo test test-slow test-agents lint docs

demo: .venv-demo/ready
	PATH="$(CURDIR)/.venv-demo/bin:$$PATH" sh docs/demo.sh

test: .venv/ready
	.venv/bin/pytest -q -n auto --dist worksteal -m "not slow"

test-slow: .venv/ready
	.venv/bin/pytest -q -n auto -m slow --ignore tests/agents

test-agents: .venv/ready
	.venv/bin/pytest -q -n auto -m slow tests/agents

lint: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

docs: .venv/ready
	.venv/bin/python -m docs.generate
	.venv/bin/python -m docs.replay

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q -e '.[dev]'
	touch $@

.venv-demo/ready: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install -q -e .
	touch $@
