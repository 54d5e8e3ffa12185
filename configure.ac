AC_INIT([leakwalk], [0.1.0])
AC_CONFIG_SRCDIR([leakwalk/tool/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_PROG_CC
AC_PROG_LN_S
AC_PROG_MKDIR_P

dnl One build makes the tool for one target, chosen by --host.
AS_CASE([$host_cpu],
  [x86_64], [VG_ARCH=amd64],
  [i?86], [VG_ARCH=x86],
  [arm*], [VG_ARCH=arm ARCH_CFLAGS="-marm -mcpu=cortex-a8"],
  [aarch64], [VG_ARCH=arm64 ARCH_CFLAGS=-mno-outline-atomics],
  [AC_MSG_ERROR([$host_cpu is not a target; the targets are amd64, x86, arm and arm64])])
AC_SUBST([VG_ARCH])
AC_SUBST([ARCH_CFLAGS])
AM_CONDITIONAL([ARCH_ARM], [test "$VG_ARCH" = arm])
AM_CONDITIONAL([ARCH_ARM64], [test "$VG_ARCH" = arm64])
AM_CONDITIONAL([ARCH_X86_FAMILY], [test "$VG_ARCH" = amd64 || test "$VG_ARCH" = x86])

AC_ARG_VAR([SYSROOT], [folder that holds the target's Valgrind and libraries, in a cross build])
AC_ARG_VAR([EMULATOR], [qemu-user command that runs the target's programs, in a cross build])

AC_CHECK_PROG([PKG_CONFIG], [pkg-config], [pkg-config])
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing (Debian package: pkg-config)])])
AS_IF([test -n "$SYSROOT"], [
  PKG_CONFIG_LIBDIR=$SYSROOT/usr/lib/pkgconfig:$SYSROOT/usr/lib/`$CC -print-multiarch`/pkgconfig
  export PKG_CONFIG_LIBDIR])
AS_IF([$PKG_CONFIG --exists valgrind], [],
  [AC_MSG_ERROR([valgrind.pc is missing (Debian package: valgrind)])])
AC_SUBST([VG_PREFIX], [`$PKG_CONFIG --variable=prefix valgrind`])
AC_SUBST([VG_INCLUDE], [$SYSROOT`$PKG_CONFIG --variable=includedir valgrind`])
AC_SUBST([VG_ARCHIVES], [$SYSROOT`$PKG_CONFIG --variable=libdir valgrind`/valgrind])
AC_SUBST([VG_LOAD_ADDRESS], [`$PKG_CONFIG --variable=valt_load_address valgrind`])
AS_IF([test -f "$VG_ARCHIVES/libcoregrind-$VG_ARCH-linux.a"], [],
  [AC_MSG_ERROR([$VG_ARCHIVES has no libcoregrind for $VG_ARCH: this Valgrind lacks that target])])

dnl The launcher looks for tools in one folder, which valgrind.pc does not name.
AC_SUBST([vgtooldir], [$VG_PREFIX/libexec/valgrind])
AS_IF([test -f "$SYSROOT$vgtooldir/vgpreload_core-$VG_ARCH-linux.so"], [],
  [AC_MSG_ERROR([Valgrind's tools for $VG_ARCH are not in $SYSROOT$vgtooldir])])

AC_CONFIG_FILES([Makefile])
AC_CONFIG_FILES([run-in-place:leakwalk/setup/run-in-place.in], [chmod +x run-in-place])
AC_OUTPUT
