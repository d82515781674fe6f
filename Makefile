JOBS ?= $(shell nproc)

.PHONY: all checked demo test bench lint format clean setup setup-test

all:
	@cmake -S . -B build -G Ninja --log-level=WARNING >/dev/null
	@cmake --build build -j $(JOBS)

checked:
	@cmake -S . -B build-checked -G Ninja --log-level=WARNING -DKEYLENS_CHECKED=ON -DKEYLENS_TESTS=ON >/dev/null
	@cmake --build build-checked -j $(JOBS)

setup:
	@scripts/install-packages build

setup-test:
	@scripts/install-packages build test

demo: setup
	@$(MAKE) --no-print-directory all
	@scripts/demo

test: setup-test
	@$(MAKE) --no-print-directory checked
	ctest --test-dir build-checked -j $(JOBS) --output-on-failure

# BENCH names the scripts in bench/ to run, as in `make bench BENCH="sld simulation"`.
BENCH ?= $(filter-out common chip,$(basename $(notdir $(wildcard bench/*.py))))
bench: setup-test
	@$(MAKE) --no-print-directory all
	@cmake --build build -j $(JOBS) --target benchmarks
	@for name in $(BENCH); do python3 bench/$$name.py || exit; done

lint:
	@scripts/install-packages build test lint
	@scripts/lint

format:
	git ls-files -co --exclude-standard '*.c' '*.h' '*.cpp' | xargs clang-format -i

clean:
	rm -rf build build-checked
