platform = $(VG_ARCH)-linux

AM_CPPFLAGS = -I$(srcdir)/leakwalk -isystem $(VG_INCLUDE) -idirafter $(VG_INCLUDE)/.. -DVGA_$(VG_ARCH)=1 -DVGO_linux=1 \
	-DVGP_$(VG_ARCH)_linux=1 -DVGPV_$(VG_ARCH)_linux_vanilla=1
# A tool runs with no libc.
AM_CFLAGS = -std=gnu11 -Wall -Wextra -fno-stack-protector -fno-builtin -fno-strict-aliasing \
	$(ARCH_CFLAGS)

# Installed under the names that Valgrind looks for, which hold the platform.
noinst_PROGRAMS = tool preload.so
include_HEADERS = leakwalk/leakwalk.h

include leakwalk/sources.am
tool_CFLAGS = $(AM_CFLAGS) -fno-pie
# In leakwalk/tool, write_signal.c, redirection.c and core_shortcuts.c say why each is wrapped.
tool_LDFLAGS = -static -no-pie -nodefaultlibs -nostartfiles -u _start -Wl,--build-id=none \
	-Wl,-Ttext-segment=$(VG_LOAD_ADDRESS) \
	-Wl,--wrap=vgPlain_gdbserver_report_signal,--wrap=vgPlain_redir_do_lookup \
	-Wl,--wrap=sanityCheckIRSB,--wrap=vgPlain_string_match
tool_LDADD = -L$(VG_ARCHIVES) -lcoregrind-$(platform) -lvex-$(platform) -lgcc \
	-lgcc-sup-$(platform)

preload_so_SOURCES = leakwalk/preload/replacements.c
preload_so_CFLAGS = $(AM_CFLAGS) -fpic
preload_so_LDFLAGS = -shared -nodefaultlibs -Wl,-z,interpose,-z,initfirst \
	-Wl,--whole-archive,$(VG_ARCHIVES)/libreplacemalloc_toolpreload-$(platform).a,--no-whole-archive

tool_name = leakwalk-$(platform)
preload_name = vgpreload_leakwalk-$(platform).so

# Valgrind takes all its files from one folder, so run-in-place needs ours beside links to its own.
all-local: lib/$(preload_name)
lib/$(preload_name): preload.so
	$(AM_V_GEN)$(MKDIR_P) lib && $(LN_S) -f $(SYSROOT)$(vgtooldir)/* lib/ && \
	$(LN_S) -f ../tool lib/$(tool_name) && rm -f $@ && cp preload.so $@

clean-local:
	rm -rf lib

install-exec-local: tool preload.so
	$(MKDIR_P) "$(DESTDIR)$(vgtooldir)"
	$(INSTALL_PROGRAM) tool "$(DESTDIR)$(vgtooldir)/$(tool_name)"
	$(INSTALL_PROGRAM) preload.so "$(DESTDIR)$(vgtooldir)/$(preload_name)"

uninstall-local:
	rm -f "$(DESTDIR)$(vgtooldir)/$(tool_name)" "$(DESTDIR)$(vgtooldir)/$(preload_name)"

EXTRA_DIST = README.md docs tests leakwalk/try leakwalk/setup

# Debian's, which its python3-pytest package is for.
INTERPRETER = /usr/bin/python3
harness_environment = LEAKWALK_BUILD='$(abs_builddir)' LEAKWALK_TARGET='$(VG_ARCH)' \
	LEAKWALK_CC='$(CC)' LEAKWALK_HOST='$(host_alias)' \
	LEAKWALK_EMULATOR='$(EMULATOR)' LEAKWALK_SYSROOT='$(SYSROOT)' \
	LEAKWALK_VALGRIND='$(VG_PREFIX)' PYTHONDONTWRITEBYTECODE=1

# As in: make check PYTEST_FLAGS='-k chain'
check-local:
	$(harness_environment) $(INTERPRETER) -m pytest -n auto $(srcdir)/tests $(PYTEST_FLAGS)

# As in: make bench BENCH_FLAGS='--runs=5 walk'
bench: all
	@$(harness_environment) PYTHONPATH='$(abs_srcdir)/tests' $(INTERPRETER) -m bench $(BENCH_FLAGS)

# The command that clang-tidy needs for the tool's sources.
print-compile-flags:
	@echo $(AM_CPPFLAGS) $(AM_CFLAGS) -DPACKAGE_VERSION='"$(PACKAGE_VERSION)"'

.PHONY: bench print-compile-flags
