# SPDX-License-Identifier: GPL-2.0-only
#
# The formatter and the linters.

.PHONY: lint lint-format lint-includes lint-page lint-shell lint-tidy format

CLANG_FORMAT ?= scripts/linter clang-format
CLANG_TIDY ?= scripts/linter clang-tidy

# Older makes take a bare hash sign for a comment, even inside a function.
HASH := \#

C_FILES := $(wildcard *.c *.h) $(call find,util bpf_skel mk tests,%.c %.h)
TIDY_STAMPS := $(patsubst %.c,$(OUT)/tidy/%.ok,$(filter %.c,$(C_FILES)))
SHELL_FILES := $(sort $(call find,scripts tests,%.sh %.bash %.bats %.bench) \
	$(shell grep -rlIE '^$(HASH)!.*[/ ](ba)?sh$$' .ci scripts tests))
SHELL_STAMPS := $(SHELL_FILES:%=build/shellcheck/%.ok)
SOURCED_FILES := $(wildcard scripts/lib/* tests/*/lib.sh tests/cli/*.bash tests/guest/helpers/*)
SHELLCHECK := scripts/linter shellcheck --external-sources --source-path=.:SCRIPTDIR

# The linters are slow enough to deserve every core, whether or not -j was given.
lint: $(PREPARED)
	$(Q)$(MAKE) --no-print-directory --keep-going --output-sync \
		$(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) lint-format lint-includes lint-page lint-shell lint-tidy

lint-includes:
	$(Q)scripts/check-includes

lint-format:
	$(Q)$(CLANG_FORMAT) --dry-run -Werror $(C_FILES)

lint-page:
	$(Q)tsc --noEmit --allowJs --strict --target es2022 util/results/page/assets/*.js

lint-shell: $(SHELL_STAMPS)

lint-tidy: $(TIDY_STAMPS)

format:
	$(Q)$(CLANG_FORMAT) -i $(C_FILES)

$(OUT)/tidy/%.ok: TIDY_FLAGS = $(ALL_CPPFLAGS) -std=gnu11 -Wall -Wextra
$(OUT)/tidy/%.bpf.ok: TIDY_FLAGS = $(BPF_CPPFLAGS) $(BPF_CFLAGS)

# The analyzer lets a "const volatile" setting change between reads. The verifier knows better.
$(OUT)/tidy/%.bpf.ok: TIDY_OPTIONS = --checks=-clang-analyzer-*

# clang-tidy cannot write a dependency file, so the preprocessor does.
$(OUT)/tidy/%.ok: %.c .clang-tidy | $(PREPARED)
	$(call step,TIDY)
	$(Q)$(CLANG) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	$(Q)$(CLANG_TIDY) --quiet $(TIDY_OPTIONS) $< -- $(TIDY_FLAGS) -fno-caret-diagnostics
	$(Q)touch $@

# Tests and benchmarks are sourced by a harness, which sets variables for them (SC2154).
build/shellcheck/%.bats.ok: SHELLCHECK_OPTIONS = --exclude=SC2154
build/shellcheck/%.bench.ok: SHELLCHECK_OPTIONS = --exclude=SC2154 --shell=bash
build/shellcheck/tests/guest/%.sh.ok: SHELLCHECK_OPTIONS = --exclude=SC2154 --shell=dash

build/shellcheck/%.ok: % $(SOURCED_FILES) mk/lint.mk
	$(call step,SHELL)
	$(Q)$(SHELLCHECK) $(SHELLCHECK_OPTIONS) $<
	$(Q)touch $@
