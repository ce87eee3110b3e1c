PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo test

demo: $(READY)
ifdef SRC
	$(BIN)/datagen run "$$SRC" --recipe quickstart --out "runs/demo-$$(basename "$$SRC")"
else
	$(BIN)/datagen run --recipe quickstart --out runs/demo
endif

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

$(READY): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
