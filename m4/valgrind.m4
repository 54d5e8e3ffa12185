dnl Finds the Valgrind to build for. VG_PREFIX and vgtooldir are paths on the target, and the other
dnl paths are on this machine.
AC_DEFUN([LEAKWALK_FIND_VALGRIND], [
AS_CASE([$host_cpu],
  [x86_64], [VG_ARCH=amd64],
  [i?86], [VG_ARCH=x86],
  [arm*], [VG_ARCH=arm ARCH_CFLAGS="-marm -mcpu=cortex-a8"],
  [aarch64], [VG_ARCH=arm64 ARCH_CFLAGS=-mno-outline-atomics],
  [AC_MSG_ERROR([$host_cpu is not a target; the targets are amd64, x86, arm and arm64])])
AC_SUBST([VG_ARCH])
AC_SUBST([ARCH_CFLAGS])

AC_ARG_VAR([SYSROOT], [the same as --with-sysroot])
AC_ARG_WITH([sysroot],
  [AS_HELP_STRING([--with-sysroot=DIR], [the folder that holds the target's Valgrind and libraries
    @<:@PKG_CONFIG_SYSROOT_DIR, or else a cross compiler's@:>@])],
  [SYSROOT=$withval])
: ${SYSROOT:=$PKG_CONFIG_SYSROOT_DIR}
test "$cross_compiling" = no || : ${SYSROOT:=`$CC -print-sysroot 2>/dev/null`}
SYSROOT=${SYSROOT%/}

AC_ARG_WITH([valgrind],
  [AS_HELP_STRING([--with-valgrind=PREFIX], [the Valgrind to build for @<:@pkg-config's@:>@])])
AS_CASE([$with_valgrind],
  [''|yes], [with_valgrind=],
  [/*], [with_valgrind=${with_valgrind%/} with_valgrind=${with_valgrind@%:@"$SYSROOT"}],
  [AC_MSG_ERROR([--with-valgrind needs an absolute path, and '$with_valgrind' is none])])

valgrind_pc=valgrind
if test -n "$with_valgrind$SYSROOT"; then
  valgrind_pc=$SYSROOT${with_valgrind:-/usr}/lib/pkgconfig/valgrind.pc
  for file in "$SYSROOT${with_valgrind:-/usr}"/lib*/*/pkgconfig/valgrind.pc \
      "$SYSROOT${with_valgrind:-/usr}"/lib*/pkgconfig/valgrind.pc; do
    test -f "$file" && valgrind_pc=$file
  done
fi
$PKG_CONFIG --exists "$valgrind_pc" ||
  AC_MSG_ERROR([${valgrind_pc%.pc}.pc is missing (Debian package: valgrind; Fedora: valgrind-devel
and valgrind-tools-devel). For a Valgrind in a prefix of its own, give --with-valgrind=PREFIX.])

dnl Some pkg-configs put the sysroot before a path, and some do not. A vendor's Valgrind may have been
dnl unpacked under another prefix than it was built for.
valgrind_value () {
  value=`$PKG_CONFIG ${with_valgrind:+"--define-variable=prefix=$with_valgrind"} \
    --variable="$[1]" "$valgrind_pc"`
  AS_ECHO(["${value@%:@"$SYSROOT"}"])
}
AC_SUBST([VG_VERSION], [`$PKG_CONFIG --modversion "$valgrind_pc"`])
AC_SUBST([VG_PREFIX], [`valgrind_value prefix`])
AC_SUBST([VG_INCLUDE], [$SYSROOT`valgrind_value includedir`])
AC_SUBST([VG_ARCHIVES], [$SYSROOT`valgrind_value libdir`/valgrind])
AC_SUBST([VG_LOAD_ADDRESS], [`valgrind_value valt_load_address`])
LEAKWALK_CHECK_VERSION
test -f "$VG_INCLUDE/pub_tool_basics.h" ||
  AC_MSG_ERROR([Valgrind's headers for tools are not in $VG_INCLUDE (Debian package: valgrind;
Fedora: valgrind-tools-devel)])
test -f "$VG_ARCHIVES/libcoregrind-$VG_ARCH-linux.a" ||
  AC_MSG_ERROR([$VG_ARCHIVES has no libcoregrind for $VG_ARCH. This Valgrind lacks that target, or
its static libraries (Debian package: valgrind; Fedora: valgrind-tools-devel; Yocto:
valgrind-staticdev).])

dnl The launcher looks for tools in one folder, which valgrind.pc does not name.
for vgtooldir in "${VG_ARCHIVES@%:@"$SYSROOT"}" "$VG_PREFIX/libexec/valgrind"; do
  core_preload=$SYSROOT$vgtooldir/vgpreload_core-$VG_ARCH-linux.so
  test -f "$core_preload" && break
done
test -f "$core_preload" ||
  AC_MSG_ERROR([Valgrind's tools for $VG_ARCH are not in $SYSROOT$vgtooldir (Debian package: valgrind)])
AC_SUBST([vgtooldir])
AC_DEFINE_UNQUOTED([VALGRIND_VERSION], ["$VG_VERSION"], [The Valgrind that the tool is linked with.])
AC_DEFINE_UNQUOTED([VALGRIND_CORE_PRELOAD_BYTES], [`wc -c <"$core_preload"`],
  [The size of its vgpreload_core.])
AC_MSG_NOTICE([building for Valgrind $VG_VERSION on $VG_ARCH, in $SYSROOT$VG_PREFIX])
])

dnl A release is tested once leakwalk/valgrind/private/interface.h has been checked against its
dnl source, and the suite passes on it.
AC_DEFUN([LEAKWALK_CHECK_VERSION], [
oldest_tested=3.17 newest_tested=3.27
AC_ARG_ENABLE([untested-valgrind],
  [AS_HELP_STRING([--enable-untested-valgrind], [build for a Valgrind that is newer than any that
    leakwalk has been tested with])])
valgrind_release=`AS_ECHO(["$VG_VERSION"]) | cut -d. -f1,2`
AS_VERSION_COMPARE([$valgrind_release], [$oldest_tested],
  [AC_MSG_ERROR([Valgrind $VG_VERSION is too old: leakwalk needs $oldest_tested or later])])
AS_VERSION_COMPARE([$newest_tested], [$valgrind_release], [
  test "$enable_untested_valgrind" = yes ||
    AC_MSG_ERROR([leakwalk has been tested with Valgrind $oldest_tested to $newest_tested, and this is $VG_VERSION.
It calls private functions of Valgrind's, so with another release it may crash or give wrong answers.
Name a tested one with --with-valgrind=PREFIX, or go on with --enable-untested-valgrind.])
  AC_MSG_WARN([Valgrind $VG_VERSION is untested: leaving out the patches that speed it up, and that keep
it running on debug info that it cannot read, and after setuid or chroot])
  AC_DEFINE([UNTESTED_VALGRIND], [1], [Leave out the wraps that are only for speed or repair.])
  AC_SUBST([VG_UNTESTED], [yes])])
])

dnl LEAKWALK_HEADER_HAS(HEADER, WORD, MACRO)
AC_DEFUN([LEAKWALK_HEADER_HAS], [
AC_MSG_CHECKING([for $2 in $1])
AS_IF([grep -w $2 "$VG_INCLUDE/$1" >/dev/null],
  [AC_DEFINE([$3], [1], [Valgrind's $1 has $2.])
   AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])])
])

dnl LEAKWALK_CORE_HAS(TEXT, MACRO)
AC_DEFUN([LEAKWALK_CORE_HAS], [
AS_IF([grep '$1' "$VG_ARCHIVES/libcoregrind-$VG_ARCH-linux.a" >/dev/null],
  [AC_DEFINE([$2], [1], [Valgrind's core has the text "$1".])])
])

dnl Only leakwalk/valgrind/private/valgrind_versions.h uses the macros.
AC_DEFUN([LEAKWALK_VALGRIND_FEATURES], [
LEAKWALK_HEADER_HAS([pub_tool_replacemalloc.h], [clo_realloc_zero_bytes_frees], [HAVE_REALLOC_ZERO_OPTION])
LEAKWALK_CORE_HAS([DW_AT_str_offsets_base not set], [HAVE_INDEXED_FORMS])
LEAKWALK_CORE_HAS([ZSTD_decompress], [HAVE_ZSTD])
AS_IF([test -f "$VG_ARCHIVES/libgcc-sup-$VG_ARCH-linux.a"], [VG_HAS_GCC_SUPPORT=yes])
AC_SUBST([VG_HAS_GCC_SUPPORT])
])

dnl Valgrind's libraries can need helpers of the compiler that built them, or hold its own bytecode.
AC_DEFUN([LEAKWALK_CHECK_LINK], [
AC_MSG_CHECKING([whether $CC can link a Valgrind tool])
users_libs=$LIBS
LIBS="-static -no-pie -nodefaultlibs -nostartfiles -u _start -L$VG_ARCHIVES \
  -Wno-unused-command-line-argument \
  -lcoregrind-$VG_ARCH-linux -lvex-$VG_ARCH-linux -lgcc ${VG_HAS_GCC_SUPPORT:+-lgcc-sup-$VG_ARCH-linux}"
AC_LINK_IFELSE([AC_LANG_SOURCE([[void (*vgPlain_tl_pre_clo_init)(void);]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   complaint=`sed 3q conftest.err`
   AC_MSG_ERROR([$CC cannot link the libraries of Valgrind $VG_VERSION in $VG_ARCHIVES:
$complaint
They were probably built by another compiler, or with link-time optimisation. Name the compiler that
built them with CC=..., or another Valgrind with --with-valgrind=PREFIX.])])
LIBS=$users_libs
])

dnl An amd64 Valgrind usually runs x86 programs too, with a tool of their own.
AC_DEFUN([LEAKWALK_SECOND_TOOL], [
AC_ARG_ENABLE([x86], [AS_HELP_STRING([--disable-x86], [on amd64, leave out the tool for x86])])
X86_CC=
if test "$VG_ARCH" = amd64 && test "$enable_x86" != no; then
  why_not="this Valgrind has no libcoregrind for x86"
  if test -f "$VG_ARCHIVES/libcoregrind-x86-linux.a"; then
    why_not="there is no compiler for x86 (Debian package: gcc-multilib or gcc-i686-linux-gnu)"
    own_cc=$CC
    for CC in "$own_cc -m32" i686-linux-gnu-gcc; do
      AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <errno.h>]])], [X86_CC=$CC; break])
    done
    CC=$own_cc
  fi
  AS_IF([test -n "$X86_CC"], [AC_MSG_NOTICE([building for x86 too, with $X86_CC])],
    [test "$enable_x86" = yes], [AC_MSG_ERROR([$why_not])],
    [AC_MSG_WARN([leaving out the tool for x86: $why_not])])
fi
AC_SUBST([X86_CC])
])

AC_DEFUN([LEAKWALK_TOOL_FOLDER], [
AC_ARG_ENABLE([beside-valgrind],
  [AS_HELP_STRING([--enable-beside-valgrind], [install the tool among Valgrind's own, whatever the
    prefix @<:@yes if that is /usr/local, or Valgrind's@:>@])],
  [],
  [AS_CASE([${prefix%/}], [NONE|/usr/local|"$VG_PREFIX"], [enable_beside_valgrind=yes])])
])
