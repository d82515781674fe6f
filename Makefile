JOBS ?= $(shell nproc)
PREFIX ?= /usr/local

.PHONY: all checked demo install deb test test-memory test-threads bench lint format clean setup setup-test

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

install: setup
	@$(MAKE) --no-print-directory all
	cmake --install build --prefix $(PREFIX)
	@[ -n "$(DESTDIR)" ] || [ "$$(id -u)" != 0 ] || ldconfig

deb:
	@scripts/install-packages build deb
	@$(MAKE) --no-print-directory all
	cd build && cpack

test: setup-test
	@$(MAKE) --no-print-directory checked
	ctest --test-dir build-checked -j $(JOBS) --output-on-failure

# The sanitizers cannot run under a cap on memory, so this takes the plain build.
test-memory: setup-test
	@$(MAKE) --no-print-directory all
	python3 tests/endings.py build/keylens memory

test-threads: setup-test
	@cmake -S . -B build-races -G Ninja --log-level=WARNING -DKEYLENS_RACES=ON -DKEYLENS_TESTS=ON \
		-DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ >/dev/null
	@cmake --build build-races -j $(JOBS) --target keylens test_api
	@scripts/test-threads

# BENCH names the scripts in bench/ to run, as in `make bench BENCH="sld simulation"`.
BENCH ?= $(filter-out common chip designs,$(basename $(notdir $(wildcard bench/*.py))))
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
	rm -rf build build-checked build-races
