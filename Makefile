# Every target sets up what it needs in .venv, from the versions in constraints.txt.
PYTHON ?= python3
OUT ?= graded
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
export SUBMISSIONS ROSTER OUT
# The tests start Python hundreds of times, and uv leaves each module to be compiled at its first import.
unexport PYTHONDONTWRITEBYTECODE
# uv takes seconds where pip takes minutes, but does not read pip's settings, such as a mirror.
quickly_install = $(BIN)/uv pip install --quiet --python $1 $2 || $(BIN)/python -m pip --python $1 install --quiet --no-compile $2

.PHONY: grade study handout book test quick pytest lint browser colab benchmarks pins

grade: .venv/has-base
	@$(BIN)/treebook grade $(if $(SUBMISSIONS),"$$SUBMISSIONS",--sample) --out "$$OUT" $(if $(ROSTER),--roster "$$ROSTER") $(OPTIONS)

study: .venv/has-base
	@$(BIN)/treebook study $(OPTIONS)

handout: .venv/has-base
	@$(BIN)/treebook handout handout

book: .venv/has-base
	@$(BIN)/treebook book

# Side by side, since apt and mypy each use one core.
test:
	@$(MAKE) --no-print-directory -j 4 lint pytest

pytest: .venv/has-dev browser colab
	$(BIN)/pytest -n auto --dist loadgroup $(OPTIONS)

# Under a minute, with something of every package, and no browser.
QUICK := gradebooks intake policy reference \
	grading/test_advice.py grading/test_output_folder.py grading/test_own_numbers.py grading/test_settings.py \
	judging/test_comparison.py judging/test_forms.py judging/test_questions.py judging/test_skeletons.py judging/test_written.py \
	lessons/test_by_hand.py lessons/test_problems.py lessons/test_strictness.py \
	marking/test_marks.py marking/test_markup.py marking/test_meaning.py marking/test_sharing.py \
	outside/test_existing_assignments.py \
	project/test_imports.py project/test_weak_tests.py reports/test_copying.py \
	running/test_calls.py running/test_finding_answers.py running/test_wire.py \
	study/test_practice.py study/test_progress.py study/test_solution.py \
	tutor/test_likely_slips.py tutor/test_pointing.py tutor/test_saying.py
quick: .venv/has-dev
	$(BIN)/pytest -q -n auto --dist loadgroup $(addprefix tests/,$(QUICK)) $(OPTIONS)

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The browser tests use a Chromium and a Firefox on the PATH, or else Playwright's own.
IS_DEBIAN_ROOT := $(filter 0-ID=debian,$(shell id -u)-$(shell grep -s '^ID=' /etc/os-release))
LACKING := $(if $(shell command -v chromium || command -v chromium-browser || command -v google-chrome),,chromium)
LACKING += $(if $(shell command -v firefox || command -v firefox-esr),,firefox)
ifeq ($(strip $(LACKING)),)
browser:
else ifneq ($(IS_DEBIAN_ROOT),)
browser:
	apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(LACKING:firefox=firefox-esr)
else
browser: .venv/has-dev
	$(BIN)/playwright install $(LACKING)
endif

# A second Python, with Colab's versions of the libraries.
colab: .venv/colab/ready

.venv/colab/ready: tests/colab-versions.txt | .venv/uv-ready
	$(PYTHON) -m venv --without-pip .venv/colab
	@$(call quickly_install,.venv/colab,--no-deps --requirement $<)
	@touch $@

benchmarks: .venv/has-dev browser
	for script in answers.py commands.py "copying.py 7" existing_assignments.py forest.py gradescope.py "marking.py 1000" \
		mutation.py notebooks.py "own_numbers.py 7" "slips.py --seconds 6" throughput.py scale.py; do \
		$(BIN)/python benchmarks/$$script || exit; done

# Keeps each pinned version that still fits.
pins: .venv/uv-ready
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "treebook needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

.venv/uv-ready: | .venv/pyvenv.cfg
	@$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	@touch $@

.venv/has-dev: pyproject.toml constraints.txt | .venv/uv-ready
	@$(call quickly_install,.venv,--constraint constraints.txt --editable '.[dev]')
	@touch $@

.venv/has-%: pyproject.toml constraints.txt | .venv/uv-ready
	@echo "Installing treebook in .venv. The first time, this takes up to a minute."
	@$(call quickly_install,.venv,--constraint constraints.txt --editable '.$(if $(filter base,$*),,[$*])')
	@# A confined worker cannot save what it compiles. A few libraries ship files that are not meant to compile.
	@$(BIN)/python -m compileall -qq -j 0 -x '[/\\]tests[/\\]' .venv >/dev/null 2>&1 || true
	@touch $@
