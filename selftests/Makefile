# SPDX-License-Identifier: GPL-2.0
# Included by the top Makefile. TOPIC/NAME.c is a kselftest harness program;
# tools/NAME.c or tools/NAME/*.c is a program that scenarios run; lib/NAME.c is a
# library that they preload.

HARNESS_SOURCES := $(filter-out selftests/tools/% selftests/lib/% selftests/fuzz/% selftests/kmod/%,\
	$(wildcard selftests/*/*.c))
TEST_TOOLS := $(notdir $(basename $(wildcard selftests/tools/*.c)) \
	$(patsubst %/,%,$(sort $(dir $(wildcard selftests/tools/*/*.c)))))

KSELFTEST = $(eval KSELFTEST := $(shell scripts/lab/kernel-source)/tools/testing/selftests)$(KSELFTEST)

# Everything in user space that the suite runs.
test-programs: $(O)/bin/rostick $(PLUGIN) $(TEST_TOOLS:%=$(O)/bin/%) $(HARNESS_SOURCES:%.c=$(O)/%)

$(HARNESS_SOURCES:%.c=$(O)/%): $(O)/%: $(O)/%.o $(O)/librostick.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

$(O)/selftests/%.o: private USER_CFLAGS += -Iselftests

# The harness's macros shadow names, and compare signed with unsigned.
$(HARNESS_SOURCES:%.c=$(O)/%.o): private USER_CFLAGS += -isystem $(KSELFTEST) \
	-Wno-shadow -Wno-sign-compare -Wno-missing-prototypes

define test_tool
$(O)/bin/$(1): $(patsubst %.c,$(O)/%.o,$(wildcard selftests/tools/$(1).c selftests/tools/$(1)/*.c)) \
		$(O)/librostick.a
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) $$(LDFLAGS) -o $$@ $$^ -Wl,--as-needed $$(TOOL_LIBS)
endef
$(foreach tool,$(TEST_TOOLS),$(eval $(call test_tool,$(tool))))

test-programs: $(patsubst selftests/%.c,$(O)/%.so,$(wildcard selftests/lib/*.c))

$(O)/lib/%.so: selftests/lib/%.c $(O)/flags
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) -fPIC -shared $(LDFLAGS) -o $@ $<

.PHONY: test-programs
