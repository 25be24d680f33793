# SPDX-License-Identifier: GPL-2.0
ccflags-y += -I$(src)/kmod $(if $(WERROR),-Werror)

include $(wildcard $(src)/kmod/*/Kbuild.inc)
