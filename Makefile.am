AM_CFLAGS = -std=gnu11 -Wall -Wextra
bin_PROGRAMS =
noinst_PROGRAMS =
man_MANS =
CLEANFILES = $(man_MANS)
EXTRA_DIST = README.md docs debian packaging tests leakwalk

include leakwalk/objects.am
if TOOL
include leakwalk/tool.am
if NATIVE
include leakwalk/native/native.am
endif
include packaging/install.am
endif
include leakwalk/report/report.am
include packaging/packages.am
include tests/tests.am

.PHONY: bench board-archive deb print-compile-flags print-native-flags print-report-flags
