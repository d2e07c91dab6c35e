BIN := .venv/bin
UV := $(if $(shell command -v uv),uv,.uv/bin/uv)
BOOTSTRAP := $(filter .uv/bin/uv,$(UV))
INSTALL := $(UV) pip install --quiet --python .venv --constraints constraints.txt --editable
PRINT_PYTHON_VERSIONS := { cat .python-version; $(BIN)/python -VV; } 2>/dev/null

.PHONY: demo test lint frontend constraints FORCE

demo: .venv/installed
	$(BIN)/plainact demo

# The tests' models are too small to use two cores, so each core takes whole files.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Bundles frontend/ into src/plainact/web/bundles/, which is committed. Only this needs Node.js.
frontend: frontend/node_modules/.package-lock.json
	node frontend/build.js $(PAGES)

frontend/node_modules/.package-lock.json: frontend/package-lock.json
	npm ci --prefix frontend --ignore-scripts

# Pins the latest release of every dependency. Linux has the most, since it includes CUDA.
constraints: | $(BOOTSTRAP)
	$(UV) pip compile pyproject.toml --quiet --all-extras --upgrade --no-annotate \
		--python-version $$(cat .python-version) --python-platform linux \
		--custom-compile-command 'make constraints' --output-file constraints.txt

.venv/installed: .venv/python-versions pyproject.toml constraints.txt
	$(INSTALL) .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) '.[dev]'
	touch $@

# Rebuilds .venv unless its interpreter and .python-version are the ones recorded here.
# If uv can neither find nor download that version, a later one is used, without Ray.
# --seed adds pip, so that `pip install` in the activated .venv does not reach another Python.
.venv/python-versions: FORCE | $(BOOTSTRAP)
	@$(PRINT_PYTHON_VERSIONS) | cmp -s - $@ || { \
		rm -rf .venv && \
		{ $(UV) venv --seed --quiet || $(UV) venv --seed --python ">=$$(cat .python-version)"; } && \
		$(PRINT_PYTHON_VERSIONS) >$@; }

# Run from /, since in this directory pyenv's python3 fails if .python-version is not installed.
.uv/bin/uv:
	cd / && python3 -m venv --clear "$(CURDIR)/.uv"
	.uv/bin/python -m pip install --quiet uv
