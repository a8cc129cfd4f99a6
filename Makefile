PYTHON ?= python3
ON_DEPENDENCIES = tests/formats tests/code/test_symbols.py tests/code/test_code_tokens.py \
	tests/skills/test_mirror.py tests/git tests/cli tests/mcp tests/history/merge \
	tests/site/test_documents.py tests/site/test_figures.py tests/research/test_gate.py

.PHONY: demo test test-slow test-agents test-lowest lint docs

demo: .venv-demo/ready
	PATH="$(CURDIR)/.venv-demo/bin:$$PATH" sh docs/demo.sh

test: .venv/ready
	.venv/bin/pytest -q -n auto --dist worksteal -m "not slow"

test-slow: .venv/ready
	.venv/bin/pytest -q -n auto -m slow --ignore tests/agents

test-agents: .venv/ready
	.venv/bin/pytest -q -n auto -m slow tests/agents

# The tests that lean most on a dependency, with the oldest versions that pyproject.toml allows.
test-lowest: .venv-lowest/ready
	.venv-lowest/bin/pytest -q -n auto --dist worksteal -m "not slow" $(ON_DEPENDENCIES)

lint: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

docs: .venv/ready
	.venv/bin/python -m docs.generate
	.venv/bin/python -m docs.replay

# Most installed modules are never imported, so Python compiles the others as they are needed.
unexport PYTHONDONTWRITEBYTECODE
.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q --no-compile -c constraints.txt -e '.[dev]'
	touch $@

.venv-lowest/ready: .venv/ready
	.venv/bin/uv venv -q --clear --python .venv/bin/python .venv-lowest
	.venv/bin/uv pip install -q --python .venv-lowest --resolution lowest-direct \
		-e '.[diagrams,embeddings,mcp]'
	.venv/bin/uv pip install -q --python .venv-lowest hypothesis pytest pytest-xdist
	touch $@

.venv-demo/ready: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install -q -e .
	touch $@
