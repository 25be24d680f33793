# SPDX-License-Identifier: GPL-2.0
# Included by the top Makefile. With DESTDIR, files are copied and no more.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
UNITDIR ?= $(PREFIX)/lib/systemd/system
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions
# tc and DKMS look in one place each, whatever the prefix.
TCDIR ?= /usr/lib$(addprefix /,$(shell $(CC) -print-multiarch))/tc
DKMSDIR := /usr/src/rostick-$(VERSION)

MANUALS := $(wildcard docs/*.[1-8])
manual_path = $(MANDIR)/man$(subst .,,$(suffix $(1)))/$(notdir $(1))
MODULE_SOURCES = Kbuild $(shell find kmod -name Kbuild.inc -o -name '*.[ch]' ! -name '*.mod.c')

# $(call install_template,FROM,TO)
install_template = sed 's|@BINDIR@|$(BINDIR)|; s|@VERSION@|$(VERSION)|' $(1) | \
	install -Dm644 /dev/stdin "$(DESTDIR)$(2)"
if_live = $(if $(DESTDIR),true,$(1))
if_systemd = $(call if_live,if [ -d /run/systemd/system ]; then $(1); fi)

install-tool: tool
	install -D $(O)/bin/rostick "$(DESTDIR)$(BINDIR)/rostick"
	install -Dm644 $(PLUGIN) "$(DESTDIR)$(TCDIR)/q_rostick.so"
	install -Dm644 scripts/packaging/completion.bash "$(DESTDIR)$(COMPLETIONDIR)/rostick"
	$(foreach page,$(MANUALS),install -Dm644 $(page) "$(DESTDIR)$(call manual_path,$(page))" &&) true
	$(call install_template,scripts/packaging/rostick.service,$(UNITDIR)/rostick.service)
	@$(call if_systemd,systemctl daemon-reload && systemctl try-restart rostick)

install-modules: may-install
	rm -rf "$(DESTDIR)$(DKMSDIR)"
	@for file in $(MODULE_SOURCES); do install -Dm644 $$file "$(DESTDIR)$(DKMSDIR)/$$file" || exit; done
	$(call install_template,scripts/packaging/dkms.conf,$(DKMSDIR)/dkms.conf)
	@$(call if_live,scripts/packaging/modules install $(VERSION))

install-tool uninstall: may-install
install: install-tool install-modules

may-install:
	@$(call if_live,[ $$(id -u) = 0 ] || { echo "That takes root; use sudo or set DESTDIR=" >&2; exit 1; })
	@$(call if_live,! dpkg-query -S $(DKMSDIR) >/dev/null 2>&1 || \
		{ echo "The rostick-dkms package owns $(DKMSDIR); use apt to remove it" >&2; exit 1; })

# The configuration and the leases stay, as when a package is removed.
uninstall:
	@$(call if_systemd,[ ! -e "$(UNITDIR)/rostick.service" ] || systemctl disable --now rostick)
	@$(call if_live,[ ! -x "$(BINDIR)/rostick" ] || "$(BINDIR)/rostick" down || true)
	@$(call if_live,rmmod sch_rostick 2>/dev/null; scripts/packaging/modules remove $(VERSION))
	rm -rf "$(DESTDIR)$(DKMSDIR)"
	rm -f $(foreach file,$(BINDIR)/rostick $(TCDIR)/q_rostick.so $(COMPLETIONDIR)/rostick \
		$(UNITDIR)/rostick.service $(foreach page,$(MANUALS),$(call manual_path,$(page))),"$(DESTDIR)$(file)")
	@$(call if_systemd,systemctl daemon-reload)

deb:
	@scripts/install-deps tool deb
	@scripts/packaging/build-debs $(VERSION)

install-test:
	@scripts/install-deps tool deb install
	@scripts/install-test/run $(T)

.PHONY: install install-tool install-modules may-install uninstall deb install-test
