# SPDX-License-Identifier: GPL-2.0
ccflags-y += -I$(src)/kmod -I$(obj)/.build $(if $(WERROR),-Werror)

# ONLY_MODULE=shaper or ONLY_MODULE=bond leaves the other out.
include $(wildcard $(src)/kmod/$(or $(ONLY_MODULE),*)/Kbuild.inc $(src)/selftests/kmod/Kbuild.inc)

# Stable series and distributions backport, so a version number says little.
# If kmod/probes/NAME.c compiles against this kernel, compat.h sees HAVE_NAME.
probes := $(patsubst $(src)/kmod/%.c,.build/%.h,$(wildcard $(src)/kmod/probes/*.c))
targets += $(probes) .build/probes.h

quiet_cmd_probe = PROBE   $*
      cmd_probe = { \
	echo '/* $(KERNELRELEASE) in $(abspath $(objtree)) */'; \
	if $(CC) $(c_flags) -Wno-error -Werror=implicit-function-declaration \
		-fsyntax-only $< 2>$(@:.h=.log); then \
		echo '$(pound)define HAVE_$*' | sed 's/HAVE_.*/\U&/'; \
	fi; } >$@; rm -f $(depfile)

$(obj)/.build/probes/%.h: $(src)/kmod/probes/%.c FORCE
	$(call if_changed,probe)

$(obj)/.build/probes.h: $(addprefix $(obj)/,$(probes))
	$(Q)cat $^ >$@

$(patsubst $(src)/%.c,$(obj)/%.o,$(wildcard $(src)/kmod/*/*.c $(src)/selftests/kmod/*.c)): \
	| $(obj)/.build/probes.h
