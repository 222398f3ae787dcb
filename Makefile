PYTHON ?= python3
ifeq ($(OS),Windows_NT)
BIN := .venv/Scripts
else
BIN := .venv/bin
endif

# These reach the shell through the environment, where no character in them is special.
override RECIPE := $(value RECIPE)
override MODEL := $(value MODEL)
override OUT := $(value OUT)
export RECIPE MODEL OUT

.PHONY: render test schema goldens pocket bench

render: .venv/.base
	@$(BIN)/ganrecipe render $${MODEL:+--model="$$MODEL"} $${OUT:+--output="$$OUT"} \
		-- "$${RECIPE:?name one, as in RECIPE=recipes/hello.yaml}"

test: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q

schema: .venv/.base
	$(BIN)/ganrecipe schema -o schemas/recipe.schema.json

goldens: .venv/.test
	$(BIN)/python -m tests.test_goldens

pocket: .venv/.base
	$(BIN)/python -m training

bench: .venv/.bench
	$(BIN)/python -m bench $(ARGS)

.venv/.base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -c constraints.txt -e .
	@touch $@

.venv/.test .venv/.bench: .venv/.%: .venv/.base
	$(BIN)/python -m pip install -c constraints.txt -e '.[$*]'
	@touch $@
