# Everything that checks rdclink. docs/testing.md describes the targets.
.PHONY: test test-sanitized test-matrix lint lint-shell lint-python lint-warnings format fuzz bench

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
TEST_FLAGS := -DTESTS_FOLDER='"$(CURDIR)/tests"'
SCRIPTS ?= $(wildcard tests/cli/*.sh)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -DRDCLINK_SANITIZE
# The scripts that give rdclink itself the most kinds of input. The others mostly wait for compilers.
SANITIZED ?= bad_input cache_% check_% companion_% depfile_names errors_% foreign_% formats inputs_% inspect limits \
  lto_constants lto_flag lto_parts options pack_and_link run_unchanged untrusted_names usage wrap_nvcc_line wrap_unknown_words
FUZZ_LIMIT ?= -max_total_time=600

$(BUILD)/tests/unit/%: tests/unit/%.c tests/unit/support.h $(BUILD)/librdclink.a
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_FLAGS) $(LDFLAGS) -o $@ $< $(BUILD)/librdclink.a $(LDLIBS) -lcmocka

test: all $(UNIT_TESTS)
	@BUILD=$(BUILD) tests/run.sh $(SCRIPTS) $(UNIT_TESTS)

test-sanitized:
	STORE=$${STORE:-$(abspath $(BUILD))/test-store} ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1 \
	  UBSAN_OPTIONS=exitcode=99 $(MAKE) test BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' \
	  SCRIPTS='$(filter $(SANITIZED:%=tests/cli/%.sh),$(SCRIPTS))'

test-matrix: all
	@BUILD=$(BUILD) tests/tools/matrix.sh

$(BUILD)/parsers: tests/fuzz/parsers.c $(BUILD)/librdclink.a
	$(COMPILE) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

fuzz: all
	$(MAKE) $(BUILD)/fuzz/parsers BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link'
	BUILD=$(BUILD) tests/fuzz/run.sh $(BUILD)/fuzz/parsers $(FUZZ_LIMIT) $(PARSERS)

bench: all
	python3 -B tests/bench/bench.py $(BUILD) $(BENCH)

files = $(shell find src include tests docs .ci -type f -name '$1')
C_FILES = $(call files,*.c)
FORMATTED = $(C_FILES) $(call files,*.h) $(call files,*.cu) $(call files,*.cpp)
MYPY = MYPYPATH=tests/graphs mypy --strict --ignore-missing-imports --allow-subclassing-any --cache-dir $(BUILD)/mypy
LINTED = $(C_FILES:%=$(BUILD)/lint/%.done)

$(BUILD)/lint/%.done: % .clang-tidy $(call files,*.h)
	@mkdir -p $(@D)
	clang-tidy --quiet --config-file=.clang-tidy $< -- $(BASE_FLAGS) $(TEST_FLAGS) -Itests/cases -DLEFT='""' -DRIGHT='""' >$@.log 2>&1 || \
	  { cat $@.log; false; }
	@touch $@

# Separate targets, so that make -j keeps every core busy.
lint: lint-shell lint-python lint-warnings $(LINTED)
	clang-format --dry-run --Werror $(FORMATTED)
	tests/tools/layers.sh

lint-shell:
	shellcheck -x $(call files,*.sh) .ci/run

lint-python:
	ruff check --no-cache --line-length 100 $(call files,*.py)
	ruff format --no-cache --line-length 100 --check $(call files,*.py)
	$(MYPY) $(filter-out %/setup.py,$(call files,*.py))
	for script in $(call files,setup.py); do $(MYPY) $$script || exit; done

lint-warnings:
	$(MAKE) all BUILD=$(BUILD)/strict CFLAGS='-O2 -Werror'

format:
	clang-format -i $(FORMATTED)
	ruff format --no-cache --line-length 100 $(call files,*.py)
