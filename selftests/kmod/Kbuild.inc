# SPDX-License-Identifier: GPL-2.0
# Only the guests' builds ask for this.
obj-$(TEST_MODULES) += selftests/kmod/rostick_nic.o
