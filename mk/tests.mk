# SPDX-License-Identifier: GPL-2.0-only
#
# Test tools, unit tests, fuzz targets and coverage.

.PHONY: test-tools unit-tests unit fuzzers fuzz coverage

TEST_PROG_SRCS := $(wildcard tests/progs/*.bpf.c)
TEST_TOOLS := $(patsubst %.c,$(OUT)/%,$(wildcard tests/tools/*.c))

test-tools: $(TEST_PROG_SRCS:%.c=$(OUT)/%.o) $(TEST_TOOLS)

$(TEST_TOOLS): %: %.o | $(STATIC_FIXES)
	$(call step,LINK)
	$(Q)$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $< $(STATIC_LIBBPF) $(LINK_STATIC) -lm -pthread

SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# Unit tests and fuzz targets share these objects. Only the latter use the coverage that they record.
$(OUT)/sanitized/%.o: %.c $(FLAGS) | $(PREPARED)
	$(call step,CC)
	$(Q)$(CLANG) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link \
		$(DEPFLAGS) -c -o $@ $<

# Tests link with an archive, so that each takes in only the part of util/ that it uses.
$(OUT)/sanitized/util.a: $(UTIL_SRCS:%.c=$(OUT)/sanitized/%.o)
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

UNIT_TESTS := $(patsubst tests/unit/%.c,$(OUT)/unit/%,$(call find,tests/unit,%_test.c))

unit-tests: $(UNIT_TESTS)

unit: $(UNIT_TESTS:=.run)

$(UNIT_TESTS:=.run): %.run: % FORCE
	$(Q)if $< >$<.log 2>&1; then \
		echo "ok $(<:$(OUT)/unit/%=%) ($$(grep -ac '^\[ *OK \]' $<.log) tests)"; \
	else \
		cat $<.log; echo "not ok $(<:$(OUT)/unit/%=%)"; false; \
	fi

$(UNIT_TESTS): $(OUT)/unit/%: $(OUT)/sanitized/tests/unit/%.o $(OUT)/sanitized/util.a
	$(call step,LINK)
	$(Q)$(CLANG) $(SANITIZE) $(ALL_LDFLAGS) -o $@ $^ $(LIBS) -lcmocka

FUZZERS := $(patsubst tests/fuzz/%.c,$(OUT)/fuzz/%,$(wildcard tests/fuzz/*.c))

FUZZ_SECONDS ?= 3
FUZZ_SEED ?= 1

fuzzers: $(FUZZERS)

fuzz: $(FUZZERS:=.run)

# Each run starts from tests/fuzz/seeds/NAME alone, so that it tries the same inputs in the same order.
$(FUZZERS:=.run): %.run: % FORCE
	$(Q)rm -rf $<.corpus && mkdir $<.corpus
	$(Q)if $< -seed=$(FUZZ_SEED) -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$<- \
		$<.corpus $(wildcard tests/fuzz/seeds/$(<F)) >$<.log 2>&1; then \
		echo "ok $(<F) ($$(grep -ao '[0-9]* runs' $<.log | tail -n 1))"; \
	else \
		tail -n 60 $<.log; echo "not ok $(<F)"; false; \
	fi

$(FUZZERS): $(OUT)/fuzz/%: $(OUT)/sanitized/tests/fuzz/%.o $(OUT)/sanitized/util.a
	$(call step,LINK)
	$(Q)$(CLANG) $(SANITIZE) -fsanitize=fuzzer $(ALL_LDFLAGS) -o $@ $^ $(LIBS)

coverage:
	$(Q)scripts/coverage
