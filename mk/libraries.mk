# SPDX-License-Identifier: GPL-2.0-only
#
# Where the libraries are. Sets LIB_CPPFLAGS, LIB_LDFLAGS, LIBS, and FETCHED: the links into the cache
# that have to exist before anything compiles.

PKG_CONFIG ?= pkg-config
have = $(shell $(PKG_CONFIG) --exists $(1) 2>/dev/null && echo $(1))

# Other people's headers are system headers, which neither the compiler nor the linter judges.
pkg_cppflags = $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(PKG_CONFIG) --cflags $(1))))

ifdef CROSS

SYSROOT := $(OUT)/sysroot
FETCHED := $(SYSROOT)
LIB_CPPFLAGS := -DHAVE_NCURSES \
	$(addprefix -isystem $(SYSROOT)/usr/include,/ /$(TRIPLET) /traceevent /tracefs)
LIB_LDFLAGS := -L$(SYSROOT)/usr/lib/$(TRIPLET)
LIBS := -ltracefs -ltraceevent -ljansson -lyaml -lncursesw -ltinfo -ldw -lbpf -lelf -lz -lzstd
STATIC_LIBBPF := -lbpf -lelf -lz -lzstd

else

REQUIRED := libbpf libdw libelf libtraceevent libtracefs jansson yaml-0.1 zlib
PACKAGES := $(foreach p,$(REQUIRED) libperf ncursesw,$(call have,$(p)))
MISSING := $(filter-out $(PACKAGES) $(call have,capstone),$(REQUIRED) capstone)

ifeq ($(MISSING),)
LIB_CPPFLAGS := $(call pkg_cppflags,$(PACKAGES)) \
	$(if $(filter ncursesw,$(PACKAGES)),-DHAVE_NCURSES)
LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES))
LIBBPF_VERSION = $(shell $(PKG_CONFIG) --modversion libbpf)
STATIC_LIBBPF = $(shell $(PKG_CONFIG) --static --libs libbpf)
else ifneq ($(filter-out clean format man,$(or $(MAKECMDGOALS),all)),)
$(error pkg-config does not find $(MISSING); 'scripts/install-deps build' installs what is needed)
endif

endif

ifeq ($(filter libperf,$(PACKAGES)),)
FETCHED += $(OUT)/libperf
LIB_CPPFLAGS += -isystem $(OUT)/libperf/include
LIBS += $(OUT)/libperf/lib/libperf.a
endif

# libpfm4 has no pkg-config file.
LIBS += -lpfm -lm -pthread

# Capstone is loaded when it is needed (util/estimate/decoder.c). A static program takes in only its
# parts for x86 and arm64: the entry points of the others lead to a function that is never called.
UNUSED_CAPSTONE := ARM BPF EVM M680X M68K MOS65XX Mips PPC RISCV SH Sparc SystemZ TMS320C64x \
	TRICORE WASM XCore
STATIC_CAPSTONE := $(foreach arch,$(UNUSED_CAPSTONE),-Wl,--defsym=$(arch)_global_init=abort \
	-Wl,--defsym=$(arch)_option=abort) -Wl,-u,cs_open -lcapstone

# This ends each static link; its source says why.
STATIC_FIXES := $(OUT)/mk/static_fixes.a
LINK_STATIC := -static -Wl,--wrap=dlopen $(STATIC_FIXES)

$(STATIC_FIXES): %.a: %.o
	$(call step,AR)
	$(Q)$(AR) rcs $@ $<

# Make sees the age of a link's target, so the link is dated by touching that.
$(OUT)/libperf $(OUT)/libbpf $(OUT)/sysroot: scripts/lib/libraries.sh | $(OUT)/flags
	$(call step,FETCH)
	$(Q)dir=$$(scripts/fetch $(@F) $(ARCH)) && ln -sfn "$$dir" $@ && touch $@
