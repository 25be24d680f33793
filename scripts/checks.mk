# SPDX-License-Identifier: GPL-2.0
# Checks beside "make test". Included by the top Makefile.

lint:
	@scripts/install-deps tool lint
	@scripts/lint

# For clang-tidy, one a line.
tool-flags:
	@printf '%s\n' -std=gnu11 $(USER_CPPFLAGS)

# VERSION/ARCH of each of Debian's kernels that the modules must build for.
KERNELS ?= $(foreach version,6.1 6.12 newest,$(version)/arm64 $(version)/amd64) 6.12/armhf

kernels:
	@scripts/install-deps module
	@for kernel in $(KERNELS); do \
		echo "Building the modules for $$kernel"; \
		WERROR=1 scripts/lab/stock-modules $${kernel%/*} $${kernel#*/} W=1 >/dev/null || exit; \
	done

.PHONY: lint tool-flags kernels
