# Every target sets up what it needs in .venv, from the versions in constraints.txt.
PYTHON ?= python3
OUT ?= graded
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
export SUBMISSIONS ROSTER OUT

.PHONY: grade study handout book test pytest lint browser colab benchmarks pins

grade: .venv/has-base
	@$(BIN)/treebook grade $(if $(SUBMISSIONS),"$$SUBMISSIONS",--sample) --out "$$OUT" $(if $(ROSTER),--roster "$$ROSTER") $(OPTIONS)

study: .venv/has-base
	@$(BIN)/treebook study $(OPTIONS)

handout: .venv/has-base
	@$(BIN)/treebook handout handout

book: .venv/has-book
	@$(BIN)/treebook book

# Side by side, since pip and mypy each use one core.
test:
	@$(MAKE) --no-print-directory -j 3 lint pytest

pytest: browser colab
	$(BIN)/pytest -n auto --dist loadgroup $(OPTIONS)

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The browser tests use a Chromium on the PATH, or else Playwright's own.
browser: .venv/has-dev
	@if command -v chromium || command -v chromium-browser || command -v google-chrome; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium; \
	else $(BIN)/playwright install chromium; fi

# A second Python, with Colab's versions of the libraries.
colab: .venv/colab/ready

.venv/colab/ready: tests/colab-versions.txt | .venv/pyvenv.cfg
	$(PYTHON) -m venv --without-pip .venv/colab
	@$(BIN)/python -m pip --python .venv/colab install --quiet --no-deps --requirement $<
	@touch $@

benchmarks: .venv/has-base
	for name in copying forest marking mutation notebooks slips throughput scale; do $(BIN)/python benchmarks/$$name.py || exit; done

# Needs uv. Keeps each pinned version that still fits.
pins:
	uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "treebook needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

.venv/has-%: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	@echo "Installing treebook in .venv. The first time, this takes a minute or two."
	@$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable '.$(if $(filter base,$*),,[$*])'
	@# On every core, where pip would use one. A few libraries ship files that are not meant to compile.
	@$(BIN)/python -m compileall -qq -j 0 -x '[/\\]tests[/\\]' .venv >/dev/null 2>&1 || true
	@touch $@
