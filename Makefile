PYTHON ?= python3
BIN = .venv/bin
PARALLEL = --numprocesses auto --maxprocesses 4 --dist loadfile
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
NEWEST_PYTHON ?= 3.15
# They start the site, play rounds, and go through each library that gwap needs.
ACROSS_VERSIONS = tests/site/test_serving.py tests/site/test_redis_tls.py tests/tables \
	tests/tasks/test_recordings.py tests/tasks/test_converting.py tests/tasks/test_images.py \
	tests/tasks/test_picture_formats.py tests/api/test_keys.py \
	tests/play/test_browser.py::test_a_round_by_keyboard_keeps_focus_and_logs_no_error

.PHONY: demo test test-quick test-postgres test-oracles test-newest test-lowest wheels lint pin messages

demo: .venv/has-gwap
	$(BIN)/gwap demo $(ARGS)

# These tests often wait for a server, so there is one worker more than there are cores.
test: .venv/has-test
	$(BIN)/pytest $(PARALLEL) --numprocesses $$(($$(getconf _NPROCESSORS_ONLN) + 1)) \
		--no-loadscope-reorder $(ARGS)

test-quick: .venv/has-test
	$(BIN)/pytest $(PARALLEL) --quick -rfE $(ARGS)

test-postgres: .venv/has-test
	$(BIN)/python -m tests.on_postgres $(PARALLEL) $(ARGS)

# The programs that check our figures and read our files are heavy, so they get a venv of their own.
test-oracles: BIN = .venv/oracles/bin
test-oracles: .venv/oracles/ready
	$(BIN)/pytest tests/evaluation/test_oracles.py tests/datasets/test_oracles.py $(ARGS)

test-newest: .venv/has-lint
	$(BIN)/uv venv --quiet --clear --python $(NEWEST_PYTHON) .venv/newest
	$(BIN)/uv pip install --quiet --python .venv/newest --constraint constraints.txt --editable '.[test]'
	.venv/newest/bin/pytest $(PARALLEL) $(or $(ARGS),$(ACROSS_VERSIONS))

# The lowest that pyproject.toml allows of what gwap needs, and the latest of everything else.
test-lowest: .venv/has-lint
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip compile pyproject.toml --extra postgres --extra s3 --resolution lowest-direct \
		--python .venv/lowest --quiet --output-file .venv/lowest/constraints.txt
	$(BIN)/uv pip install --quiet --python .venv/lowest --constraint .venv/lowest/constraints.txt \
		--editable '.[test]'
	.venv/lowest/bin/pytest $(PARALLEL) $(or $(ARGS),$(ACROSS_VERSIONS))

wheels: .venv/has-lint
	$(BIN)/python -m tests.wheels

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Keeps the versions already pinned; ARGS=--upgrade moves them.
pin: | .venv/has-lint
	$(BIN)/uv pip compile pyproject.toml --extra postgres --extra test --extra lint --universal \
		--python-version 3.11 --no-header --no-annotate --quiet --output-file constraints.txt $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-gwap: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[postgres,$*]'
	touch $@

.venv/oracles/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(INSTALL) --editable '.[postgres,test,oracles]'
	touch $@

messages: .venv/has-gwap
	$(BIN)/gwap makemessages --locale $(or $(LOCALE),it) --no-location --no-obsolete --no-wrap
	cd gwap && ../$(BIN)/gwap compilemessages
