# Any Python from 3.9 will do. ARGS goes to ansible-playbook in `demo`, and to pytest in the test targets.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint test-unit test-pool test-install test-hosts test-vm sanity

demo: .venv/requirements.txt
	$(BIN)/ansible-playbook site.yml $(ARGS)

test: lint
	$(BIN)/pytest tests/unit tests/pool $(ARGS)

lint: .venv/requirements-dev.txt
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mh_lint --brief --input-encoding utf-8 --matlab 2019a worker scenarios
	PATH="$$PWD/$(BIN):$$PATH" ansible-lint

test-unit test-pool test-install test-hosts: test-%: .venv/requirements-dev.txt
	$(BIN)/pytest tests/$* $(ARGS)

test-vm: .venv/requirements-dev.txt
	PATH="$$PWD/$(BIN):$$PATH" molecule test --scenario-name vm

sanity: .venv/requirements-dev.txt
	PATH="$$PWD/$(BIN):$$PATH" tools/sanity.sh

# The copy in .venv records what has been installed.
.venv/requirements-dev.txt: .venv/requirements.txt
.venv/%.txt: %.txt
	$(PYTHON) -m tools.make_venv .venv $<
	@cp $< $@
