dnl leakwalk-report is built if all that it needs is there, unless this is a cross build.
AC_DEFUN([LEAKWALK_REPORT], [
AC_ARG_ENABLE([report],
  [AS_HELP_STRING([--disable-report], [leave out leakwalk-report, as for a board])],
  [], [test "$cross_compiling" = yes && enable_report=no])
if test "$enable_report" != no; then
  missing=
  $PKG_CONFIG --exists libdw || missing="$missing libdw-dev"
  $PKG_CONFIG --atleast-version=2.68 glib-2.0 || missing="$missing libglib2.0-dev"
  $PKG_CONFIG --atleast-version=0.14 json-c || missing="$missing libjson-c-dev"
  $PKG_CONFIG --exists libdebuginfod || missing="$missing libdebuginfod-dev"
  $PKG_CONFIG --exists liblzma || missing="$missing liblzma-dev"
  $PKG_CONFIG --exists libzstd || missing="$missing libzstd-dev"
  $PKG_CONFIG --exists zlib || missing="$missing zlib1g-dev"
  AC_CHECK_LIB([iberty], [cplus_demangle], [:], [missing="$missing libiberty-dev"])
  dnl A release has the page ready built, and the sources of its libraries. A checkout has neither.
  test -d "$srcdir/leakwalk/report/page/libraries" && page_tool=esbuild || page_tool=npm
  test -f "$srcdir/page.html" || command -v $page_tool >/dev/null || missing="$missing $page_tool"

  AS_IF([test -z "$missing"], [
      enable_report=yes
      modules='libdw glib-2.0 json-c liblzma libzstd zlib'
      REPORT_CFLAGS=`$PKG_CONFIG --cflags $modules libdebuginfod | sed 's/-I/-isystem /g'`
      REPORT_LIBS="`$PKG_CONFIG --libs $modules` -liberty -ldl"],
    [test "$enable_report" = yes], [AC_MSG_ERROR([leakwalk-report needs (Debian packages):$missing])],
    [AC_MSG_WARN([leaving out leakwalk-report, which needs (Debian packages):$missing])])
fi
AC_SUBST([REPORT_CFLAGS])
AC_SUBST([REPORT_LIBS])
AM_CONDITIONAL([REPORT], [test "$enable_report" = yes])
])
