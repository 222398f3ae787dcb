PYTHON ?= python3
ifeq ($(OS),Windows_NT)
BIN := .venv/Scripts
else
BIN := .venv/bin
endif
SHIPPED := $(filter-out recipes/_%,$(wildcard recipes/*.yaml))
INSTALL := $(BIN)/python -m pip install -c constraints.txt -e

# These reach the shell through the environment, where no character in them is a command.
override RECIPE := $(value RECIPE)
override MODEL := $(value MODEL)
override OUT := $(value OUT)
override HACKS := $(value HACKS)
export RECIPE MODEL OUT HACKS

.PHONY: render test extras schema goldens gallery pocket bench

# RECIPE is a file or a folder, whose name may have spaces, or else several of them.
render: .venv/.base
	@: "$${RECIPE:?name one, as in RECIPE=recipes/hello.yaml}"; \
	if [ -e "$$RECIPE" ]; then set -- "$$RECIPE"; else set -- $$RECIPE; fi; \
	$(BIN)/ganrecipe render $${MODEL:+"--model=$$MODEL"} $${OUT:+"--output=$$OUT"} \
		$${HACKS:+"--hacks=$$HACKS"} -- "$$@"

test: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile

extras: .venv/.cluster .venv/.fit .venv/.train

schema: .venv/.base
	$(BIN)/ganrecipe schema --force -o schemas/recipe.schema.json

goldens: .venv/.base
	$(BIN)/ganrecipe verify $(filter-out recipes/vista%,$(SHIPPED)) --model pocket --update
	$(BIN)/ganrecipe verify $(filter recipes/vista%,$(SHIPPED)) --update

gallery: .venv/.fit
	$(BIN)/python -m docs.generate

pocket: .venv/.base
	$(BIN)/python -m tools.build_pocket

bench: .venv/.bench
	$(BIN)/python -m bench $(PARTS)

.venv/.base: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	{ echo "ganrecipe needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12 ..." >&2; exit 1; }
	@# An environment that another Python began is of no use.
	$(PYTHON) -m venv $$($(BIN)/python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || echo --clear) .venv
	$(INSTALL) '.[video]'
	@touch $@

.venv/.test .venv/.bench .venv/.cluster .venv/.fit .venv/.train: .venv/.%: .venv/.base
	$(INSTALL) '.[$*]'
	@touch $@
