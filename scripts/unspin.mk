# SPDX-License-Identifier: GPL-2.0
# Included by the top Makefile. selftests/lib/unspin.c says what this is for.

test-programs: $(O)/lib/unspin.so

$(O)/lib/unspin.so: selftests/lib/unspin.c $(O)/flags
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) -fPIC -shared $(LDFLAGS) -o $@ $<
