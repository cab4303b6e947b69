# Any Python from 3.9 will do. ARGS goes to ansible-playbook in `demo`, to pytest in the test targets, and to `bench`.
PYTHON ?= python3
BIN := .venv/bin
DEV := .venv/requirements-dev.txt
# Tests on a pool spend much of their time waiting for it.
PARALLEL := $(BIN)/pytest --numprocesses 3 --dist worksteal
# Runs a command on another release of Debian.
ON := $(BIN)/python -m tests.release

.PHONY: demo dist reference test lint sanity soak bench
.PHONY: test-unit test-core test-more test-htcondor-25 test-slurm test-install test-hosts test-vm
.PHONY: test-slurm-24 test-slurm-26 test-long test-mpi test-guest test-package test-awx test-soak

demo: $(BIN)/roost
	$(BIN)/ansible-playbook site.yml $(ARGS)

dist: .venv/requirements.txt
	$(BIN)/ansible-galaxy collection build --force --output-path dist

# The files that are made from the code: the reference, the roles' READMEs and the schema of roost.yml.
reference: .venv/requirements.txt
	$(BIN)/python -m tools.reference

test: $(DEV)
	$(MAKE) --no-print-directory --jobs=2 --output-sync test-core lint test-unit

lint: $(DEV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mh_lint --brief --input-encoding utf-8 --matlab 2019a matlab molecule worker scenarios profiles
	PATH="$$PWD/$(BIN):$$PATH" ansible-lint

sanity: $(DEV)
	PATH="$$PWD/$(BIN):$$PATH" tools/sanity.sh

test-unit test-hosts test-install test-awx: test-%: $(DEV)
	$(BIN)/pytest tests/$* -m 'not long' $(ARGS)

test-core: $(DEV)
	$(PARALLEL) tests/pool -m core $(ARGS)

test-more: $(DEV)
	$(PARALLEL) tests/pool tests/matlab tests/browser -m 'not core and not long' $(ARGS)

test-htcondor-25: $(DEV)
	$(PARALLEL) tests/pool -m 'scheduler and not core and not any_release and not long' --debian-suite forky $(ARGS)

test-slurm: $(DEV)
	$(PARALLEL) tests/pool -m 'scheduler and not long' --scheduler slurm $(ARGS)

test-slurm-24: $(DEV)
	$(ON) trixie $(PARALLEL) tests/pool -m 'scheduler and not any_release' --scheduler slurm $(ARGS)

test-slurm-26: $(DEV)
	$(ON) forky $(PARALLEL) tests/pool -m scheduler --scheduler slurm $(ARGS)

test-long: $(DEV)
	$(PARALLEL) tests/pool tests/matlab -m long $(ARGS)
	$(BIN)/pytest tests/pool -m 'long and scheduler' --scheduler slurm $(ARGS)
	$(BIN)/pytest tests/hosts -m long $(ARGS)

# test-slurm-24 has the same on Slurm.
test-mpi: $(DEV)
	$(ON) trixie $(PARALLEL) tests/pool/test_parallel.py -k 'openmpi or mpich' $(ARGS)

test-package: $(DEV)
	$(PARALLEL) tests/package $(ARGS)

test-soak: $(DEV)
	$(BIN)/pytest tests/soak -m 'not long' $(ARGS)
	$(BIN)/pytest tests/soak -m 'not long' --scheduler slurm $(ARGS)

soak: $(DEV)
	$(BIN)/pytest tests/soak -m long -s $(ARGS)
	$(BIN)/pytest tests/soak -m long -s --scheduler slurm $(ARGS)

bench: $(DEV)
	$(BIN)/python -m tests.bench $(ARGS)

test-vm: $(DEV)
	PATH="$$PWD/$(BIN):$$PATH" molecule test --scenario-name vm

test-guest: $(DEV)
	$(BIN)/python -m tests.guest $(ARGS)

# The command and the collection are the clone's own files, so an edit needs no new install.
$(BIN)/roost: .venv/requirements.txt pyproject.toml
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --editable .

# The copy in .venv records what has been installed.
$(DEV): .venv/requirements.txt
.venv/%.txt: %.txt
	$(PYTHON) -m tools.make_venv .venv $<
	@cp $< $@
