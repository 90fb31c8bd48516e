# SPDX-License-Identifier: GPL-2.0-only
#
# Installing, the static program and the Debian package.

.PHONY: install uninstall static deb

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/perf-bpf
BASHCOMPDIR ?= $(DATADIR)/bash-completion/completions
# Debian's zsh looks in site-functions only under /usr/local.
ZSHCOMPDIR ?= $(DATADIR)/zsh/$(if $(and $(filter /usr /usr/,$(PREFIX)),$(wildcard \
	/etc/debian_version)),vendor-completions,site-functions)

GUIDES := $(addprefix build/doc/,$(notdir $(wildcard *.md Documentation/*.md))) Documentation/page.png
EXAMPLES := $(wildcard Documentation/examples/*)

# The documents are installed side by side, so their links lose the directories.
flatten_links = sed -E 's,\]\((Documentation|\.\.)/,](,g' $< >$@

build/doc/%.md: %.md
	$(call step,DOC)
	$(Q)$(flatten_links)

build/doc/%.md: Documentation/%.md
	$(call step,DOC)
	$(Q)$(flatten_links)

# $(call each_set,ACTION) calls ACTION with a mode, files, and the directory that they go to.
define each_set
$(call $(1),755,$(OUT)/perf-bpf,$(BINDIR))
$(call $(1),644,$(MAN_PAGES),$(MANDIR)/man1)
$(call $(1),644,scripts/completion/perf-bpf.bash,$(BASHCOMPDIR))
$(call $(1),644,scripts/completion/_perf-bpf,$(ZSHCOMPDIR))
$(call $(1),644,$(GUIDES) $(MAN_SRCS) $(MAN_FRAGMENTS),$(DOCDIR))
$(call $(1),644,$(EXAMPLES),$(DOCDIR)/examples)
endef

# Only bash expands the ~ of PREFIX=~/.local, and in quotes it would make a directory of that name.
dest = $(patsubst ~/%,$(HOME)/%,$(DESTDIR)$(1))

put = $(Q)install -D -m $(1) -t "$(call dest,$(3))" $(2)
remove = $(Q)rm -f $(foreach file,$(notdir $(2)),"$(call dest,$(3))/$(file)")

install: $(OUT)/perf-bpf $(MAN_PAGES) $(GUIDES)
	$(call each_set,put)

uninstall:
	$(call each_set,remove)
	$(Q)for dir in "$(call dest,$(DOCDIR))/examples" "$(call dest,$(DOCDIR))"; do \
		[ ! -d "$$dir" ] || rmdir --ignore-fail-on-non-empty "$$dir"; \
	done

static: perf-bpf-$(ARCH)

# Unless this machine's libbpf knows arenas, one that does is linked ahead of it.
NEW_LIBBPF := $(if $(if $(CROSS),,$(call have,'libbpf >= 1.4')),,$(OUT)/libbpf)

# The objects are those of the ordinary build. Debian's -dev packages have the static libraries too.
perf-bpf-$(ARCH): $(OBJS) | $(STATIC_FIXES) $(NEW_LIBBPF)
	$(call step,LINK)
	$(Q)$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -s -o $@ $^ $(NEW_LIBBPF:=/libbpf.o) $(LIBS) $(STATIC_CAPSTONE) \
		$(if $(CROSS),,$(shell $(PKG_CONFIG) --static --libs $(PACKAGES))) $(LINK_STATIC)

DEB_ROOT := $(OUT)/deb/debian/perf-bpf

# The inner make gets none of the directories that this one may have been given.
deb: $(OUT)/perf-bpf $(MAN_PAGES)
	$(if $(CROSS),$(error a package depends on the libraries of the machine that builds it; \
		run 'make deb' on an $(ARCH) machine))
	$(Q)rm -rf $(OUT)/deb
	$(Q)$(MAKE) --no-print-directory install DESTDIR=$(DEB_ROOT) PREFIX=/usr BINDIR=/usr/bin \
		DATADIR=/usr/share MANDIR=/usr/share/man DOCDIR=/usr/share/doc/perf-bpf \
		ZSHCOMPDIR=/usr/share/zsh/vendor-completions \
		BASHCOMPDIR=/usr/share/bash-completion/completions
	$(Q)scripts/make-deb $(OUT)/deb $(VERSION) $(if $(filter libperf,$(PACKAGES)),shared,static)
