PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

.PHONY: demo test test-all test-slow test-agents test-versions lint score reach logs bench expected docs programs

demo: .venv/.installed ## real commands before and after, in a scratch home
	@$(BIN)/python -m tests.demo

test: .venv/.installed ## the everyday loop; needs only Python, bash and git
	$(PYTEST) -m 'not slow and not agents'

test-all: test-slow test-agents ## all that `make test` leaves out

test-slow: programs ## every shell, installing, properties, stress, packaging and the docs
	$(PYTEST) -m 'slow and not agents'

test-agents: programs ## real agent clients against a mock model
	tests/agents/install-clients.sh
	$(BIN)/pytest -n 2 -m agents tests/agents

test-versions: programs ## other Pythons and shells; needs micromamba
	tests/other-versions.sh

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/lint-imports tests/light-imports.toml
	$(BIN)/shellcheck .ci/run shells/*.bash shells/*.sh shrink/agents/*/*.sh plugins/*/*/*.sh recipes/*/*.sh tests/*.sh tests/agents/*.sh

score: .venv/.installed ## reduction and facts kept, beside RTK's; downloads a tokenizer
	$(BIN)/python -m pip install --quiet --editable '.[score]'
	$(BIN)/python -m tests.score --run

reach: .venv/.installed ## savings and harm by agent; TRANSCRIPTS is a folder laid out like a home folder
	@test -d "$(TRANSCRIPTS)" || { echo 'Name a folder of transcripts: make reach TRANSCRIPTS=FOLDER' >&2; exit 2; }
	@env -i HOME="$$(cd "$(TRANSCRIPTS)" && pwd)" PATH=/usr/bin:/bin $(BIN)/shrink reach

logs: programs ## sizes and facts on other people's captures, beside RTK's; OUTPUTS is their folder
	@test -d "$(OUTPUTS)" || { echo 'Name a folder of captures: make logs OUTPUTS=FOLDER' >&2; exit 2; }
	@$(BIN)/python -m tests.public_outputs "$(OUTPUTS)"

bench: programs ## time and memory, beside RTK's; with TRANSCRIPTS, of `reach` too
	$(BIN)/python -m tests.bench.run --transcripts "$(TRANSCRIPTS)"

expected: .venv/.installed ## each corpus case's expected output; read the diff before you commit it
	$(BIN)/python -m tests.expected

docs: .venv/.installed ## the generated pages
	$(BIN)/python -m shrink.policy.reference > docs/policy-keys.md
	$(BIN)/python -m tests.command_table

programs: .venv/.installed
	tests/install-programs.sh
	PYTHON=$(BIN)/python tests/install-rtk.sh

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
