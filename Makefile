# SPDX-License-Identifier: GPL-2.0-only
#
#   make               ./perf-bpf
#   make ARCH=arm64    a static build/arm64/perf-bpf
#   make static        ./perf-bpf-ARCH, one file that needs no library, for either ARCH
#   make install       under PREFIX (/usr/local), inside DESTDIR; "make uninstall" undoes it
#   make deb           perf-bpf_VERSION_ARCH.deb
#   make test-tools    the programs that the tests run and measure, for either ARCH
#   make unit          build and run the unit tests
#   make fuzz          build the fuzz targets, and run each for FUZZ_SECONDS (3) from FUZZ_SEED (1)
#   make coverage      run the tests, and show which lines they reach
#   make lint, format  check the sources; lay them out
#   make man           build/man/*.1
#   make bench         compare with perf and bpftool
#
# V=1 shows the commands and WERROR=1 makes warnings errors. Sources are found by wildcard.

VERSION := 0.1.0

HOST_ARCH := $(patsubst x86_64,amd64,$(patsubst aarch64,arm64,$(shell uname -m)))
ARCH := $(HOST_ARCH)
OUT := build/$(ARCH)

MACHINE_amd64 := x86_64
MACHINE_arm64 := aarch64
ifeq ($(MACHINE_$(ARCH)),)
$(error ARCH must be amd64 or arm64, not '$(ARCH)')
endif
TRIPLET := $(MACHINE_$(ARCH))-linux-gnu

ifneq ($(ARCH),$(HOST_ARCH))
CROSS := 1
CC := $(TRIPLET)-gcc
endif

MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.PHONY: all man bench clean FORCE
all:

# $(call step,VERB) opens a recipe: it says what is being made, and makes room for it.
ifeq ($(V),1)
step = @mkdir -p $(@D)
else
step = @mkdir -p $(@D) && printf '  %-7s %s\n' $(1) $@
Q := @
endif

# $(call find,DIRS,PATTERN) is $(wildcard) at any depth.
find = $(sort $(foreach f,$(wildcard $(1:=/*)),$(call find,$(f),$(2)) $(filter $(2),$(f))))

PLUGIN_SRC := util/vm/plugin/plugin.c
UTIL_SRCS := $(filter-out $(PLUGIN_SRC),$(call find,util,%.c))
SRCS := $(wildcard perf-bpf.c builtin-*.c) $(UTIL_SRCS)
OBJS := $(SRCS:%.c=$(OUT)/%.o)

include mk/libraries.mk

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra $(if $(filter 1,$(WERROR)),-Werror)
PLUGIN := $(OUT)/plugin.so
ALL_CPPFLAGS := -D_GNU_SOURCE -DPERF_BPF_VERSION=\"$(VERSION)\" -DPLUGIN_FILE=\"$(PLUGIN)\" \
		-I. -Iutil -I$(OUT) $(LIB_CPPFLAGS) $(CPPFLAGS)
ALL_CFLAGS := -std=gnu11 $(WARNINGS) $(CFLAGS)
ALL_LDFLAGS := -Wl,--as-needed -Wl,--gc-sections $(LIB_LDFLAGS) $(LDFLAGS)
DEPFLAGS := -MMD -MP

include mk/bpf.mk

# What must be there before any C file compiles. Dependency files take over after the first build.
PREPARED := $(FETCHED) $(SKELETONS)

# Changes when the flags do, so that WERROR=1 never passes on objects that were built without it.
# Every build starts here, which makes it the place to check the tools.
FLAGS := $(OUT)/flags
$(FLAGS): export TEXT = $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(ALL_LDFLAGS) $(LIBS) $(BPF_CFLAGS)
$(FLAGS): FORCE
	@mkdir -p $(@D)
	@echo "$$TEXT" | cmp -s - $@ || \
		{ scripts/check-tools '$(CLANG)' '$(BPFTOOL)' $(LIBBPF_VERSION) && echo "$$TEXT" >$@; }

all: $(if $(CROSS),$(OUT)/perf-bpf,perf-bpf)

perf-bpf: $(OUT)/perf-bpf
	$(Q)cp -f $< $@

$(OUT)/perf-bpf: $(OBJS) | $(STATIC_FIXES)
	$(call step,LINK)
	$(Q)$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LIBS) \
		$(if $(CROSS),$(STATIC_CAPSTONE) $(LINK_STATIC))

$(OUT)/%.o: %.c $(FLAGS) | $(PREPARED)
	$(call step,CC)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(DEPFLAGS) -c -o $@ $<

# QEMU loads the plugin, so it links with nothing and takes the few functions of libc from there.
# The user's flags stay out, since they may ask for a sanitizer or for coverage.
$(PLUGIN): $(PLUGIN_SRC) $(FLAGS)
	$(call step,PLUGIN)
	$(Q)$(CC) -Iutil -std=gnu11 $(WARNINGS) -O2 -fPIC -fvisibility=hidden -fno-stack-protector \
		-U_FORTIFY_SOURCE $(DEPFLAGS) -shared -nostdlib -s -o $@ $<

$(addsuffix /util/vm/tap.o,$(OUT) $(OUT)/sanitized): $(PLUGIN)
$(addsuffix /util/results/page/page.o,$(OUT) $(OUT)/sanitized): $(wildcard util/results/page/assets/*)

# Other AsciiDoc files are fragments for the pages to include.
MAN_SRCS := $(wildcard Documentation/perf-bpf*.adoc)
MAN_FRAGMENTS := $(filter-out $(MAN_SRCS),$(call find,Documentation,%.adoc))
MAN_PAGES := $(MAN_SRCS:Documentation/%.adoc=build/man/%.1)

man: $(MAN_PAGES)

build/man/%.1: Documentation/%.adoc $(MAN_FRAGMENTS)
	$(call step,MAN)
	$(Q)asciidoctor -b manpage --failure-level=WARN -a manmanual='perf-bpf Manual' \
		-a mansource='perf-bpf $(VERSION)' -o $@ $<

bench:
	$(Q)tests/bench/run

clean:
	$(Q)rm -rf build perf-bpf perf-bpf-amd64 perf-bpf-arm64 perf-bpf_*.deb

include mk/install.mk
include mk/tests.mk
include mk/lint.mk

# Not $(call find), which would follow the links into the cache.
-include $(shell find $(OUT) -name "*.d" 2>/dev/null)
