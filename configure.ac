AC_INIT([leakwalk], [0.4.0])
AC_CONFIG_SRCDIR([leakwalk/valgrind/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_PROG_CC
AC_CHECK_TOOL([AR], [ar])
AC_PROG_AWK
AC_PROG_LN_S
AC_PROG_MKDIR_P
AC_PATH_TOOL([PKG_CONFIG], [pkg-config])
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing (Debian package: pkg-config)])])

AC_ARG_VAR([EMULATOR], [qemu-user command that runs the target's programs, in a cross build])
AC_ARG_VAR([PYTEST_FLAGS], [options for pytest, in make check])

dnl The report comes first, since the search for Valgrind points pkg-config elsewhere.
LEAKWALK_REPORT
AC_ARG_ENABLE([tool],
  [AS_HELP_STRING([--disable-tool], [build only leakwalk-report, which needs no Valgrind])])
AS_IF([test "$enable_tool" != no], [
  LEAKWALK_FIND_VALGRIND
  LEAKWALK_VALGRIND_FEATURES
  LEAKWALK_CHECK_LINK
  LEAKWALK_SECOND_TOOL
  LEAKWALK_TOOL_FOLDER])

AC_ARG_ENABLE([native],
  [AS_HELP_STRING([--disable-native], [leave out the recorder of --native])])
AS_IF([test "$enable_native" != no], [
  AC_MSG_CHECKING([for glibc 2.28 or later])
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <gnu/libc-version.h>
    _Static_assert(__GLIBC_PREREQ(2, 28), "too old");]])], [has_glibc=yes], [has_glibc=no])
  AC_MSG_RESULT([$has_glibc])
  AS_IF([test $has_glibc = yes], [],
    [test "$enable_native" = yes], [AC_MSG_ERROR([--native needs glibc 2.28 or later])],
    [AC_MSG_WARN([leaving out --native, which needs glibc 2.28 or later])
     enable_native=no])])
AM_CONDITIONAL([NATIVE], [test "$enable_native" != no])
AM_CONDITIONAL([TOOL], [test "$enable_tool" != no])
AM_CONDITIONAL([SECOND_TOOL], [test -n "$X86_CC"])
AM_CONDITIONAL([BESIDE_VALGRIND], [test "$enable_beside_valgrind" = yes])

AC_CONFIG_FILES([Makefile])
AC_CONFIG_FILES([run-in-place:leakwalk/setup/run-in-place.in], [chmod +x run-in-place])
AC_OUTPUT
