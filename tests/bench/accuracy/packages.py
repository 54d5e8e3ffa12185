"""The Debian source packages whose releases are deleted, and how to build and test each.

Their own build systems would take longer than all the rest, so each is compiled directly.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Package:
    name: str
    version: str  # Upstream's.
    library: str  # Patterns for the files whose releases are deleted.
    programs: str  # Patterns for the files with a `main`.
    # A bash script that prints the tests, a line each: [NAME=VALUE...] PROGRAM [WORD...] [< FILE].
    # A program is named by its file's stem, and $programs has them all.
    tests: str = 'printf "%s\\n" $programs'
    folder: str = "."  # Where that script and the tests run.
    prepare: str = ""  # A bash script that makes the generated sources.
    support: str = ""  # Patterns for other files to link, such as generated ones.
    flags: str = ""
    libraries: str = ""
    lowers_count: str = ""  # A pattern for the functions that give up a counted reference.


def defined(names: str) -> str:
    return "".join(f" -DHAVE_{name}=1" for name in names.split())


def strings(names: str) -> str:
    """Macros whose text is of no matter to the tests."""
    return "".join(f" -D{name}='\"/nonexistent\"'" for name in names.split())


HEADERS = defined("STDINT_H STDLIB_H STRING_H STRINGS_H UNISTD_H FCNTL_H SYS_STAT_H SYS_TYPES_H")
GLIB = " -I/usr/include/glib-2.0 -I/usr/lib/x86_64-linux-gnu/glib-2.0/include"

TUNING = [
    Package(
        "jansson",
        "2.14",
        library="src/*.c",
        programs="test/suites/api/test_*.c test/bin/json_process.c",
        prepare="""cd src; touch jansson_private_config.h
            sed 's/@json_inline@/inline/; s/@json_.*@/1/' jansson_config.h.in > jansson_config.h""",
        tests="""printf '%s\\n' ${programs/json_process}
            printf 'json_process %s\\n' test/suites/{valid,invalid,encoding-flags}/*/""",
        flags="-Isrc" + HEADERS,
        lowers_count="json_decref",
    ),
    Package(
        "jq",
        "1.6",
        library="src/builtin.c src/bytecode.c src/compile.c src/execute.c src/jv.c src/jv_aux.c"
        " src/jv_file.c src/jv_parse.c src/jv_print.c src/linker.c src/locfile.c src/util.c",
        programs="src/main.c",
        support="src/jq_test.c src/jv_alloc.c src/jv_dtoa.c src/jv_unicode.c src/lexer.c"
        " src/parser.c",
        prepare=r"""echo '#define JQ_VERSION "1.6"' > src/version.h
            sed 's/[\\"]/\\&/g; s/.*/"&\\n"/' src/builtin.jq > src/builtin.inc""",
        tests=r"""awk -v RS= '{
            print > NR ".test"; print "main -L modules --run-tests " NR ".test" }' jq.test""",
        folder="tests",
        flags="-I. -DIEEE_8087" + defined("ALLOCA_H MEMMEM STRPTIME STRFTIME TIMEGM GMTIME_R"),
        lowers_count="jv_free",
    ),
    Package(
        "pkgconf",
        "1.8.1",
        library="libpkgconf/*.c",
        programs="cli/main.c",
        support="cli/getopt_long.c cli/renderer-msvc.c",
        prepare="touch libpkgconf/config.h",
        tests=r"""selfdir=$PWD PATH_SEP=: LIBRARY_PATH_ENV=LIBRARY_PATH SYSROOT_DIR=$PWD
            atf_check() {
                while [[ $# != 0 && $1 != pkgconf ]]; do shift; done
                shift && echo $(env | grep '^PKG_[^ ]*$' | sort) main "${@@Q}"
            }
            tests_init() { names=$*; }
            for file in basic builtins conflicts parser provides regress requires version; do
                source <(grep -v test_env $file.sh)
                for name in $names; do (${name}_body) || true; done
            done""",
        folder="tests",
        flags="-I. -Icli"
        + defined("STRNDUP")
        + strings("PKG_DEFAULT_PATH SYSTEM_INCLUDEDIR SYSTEM_LIBDIR PERSONALITY_PATH")
        + strings("PACKAGE_NAME PACKAGE_VERSION PACKAGE_BUGREPORT"),
        lowers_count="pkgconf_pkg_unref",
    ),
    Package(
        "libconfuse",
        "3.3",
        library="src/confuse.c",
        programs="tests/*.c",
        support="src/lexer.c",
        prepare="touch src/config.h; flex -Pcfg_yy -osrc/lexer.c src/lexer.l",
        folder="tests",
        flags="-Isrc -DSRC_DIR='\".\"'"
        + HEADERS
        + defined("FMEMOPEN REALLOCARRAY STRDUP STRNDUP STRCASECMP SETENV UNSETENV")
        + strings("PACKAGE_VERSION PACKAGE_STRING"),
    ),
    Package(
        "cjson",
        "1.7.15",
        library="cJSON.c cJSON_Utils.c",
        programs="tests/*_tests.c tests/cjson_add.c tests/p*.c tests/readme_examples.c",
        support="tests/unity/src/unity.c",
        folder="tests",
    ),
    Package(
        "libplist",
        "2.2.0",
        library="src/*.c libcnary/node*.c",
        programs="test/*.c tools/plistutil.c",
        tests="""for file in $(find data -name '*plist' -size -100k | sort); do
                echo plistutil -i $file -o /dev/null
                echo plist_test $file /dev/null
                echo plist_cmp $file $file
            done""",
        folder="test",
        flags="-Isrc -Iinclude -Ilibcnary/include -pthread"
        + defined("GMTIME_R LOCALTIME_R MEMMEM STRPTIME TM_TM_GMTOFF TM_TM_ZONE")
        + strings("PACKAGE_VERSION PACKAGE_URL PACKAGE_BUGREPORT"),
    ),
    Package("tinyxml", "2.6.2", library="tiny*.cpp", programs="xmltest.cpp"),
    Package(
        "json-c",
        "0.16",
        library="*.c",
        programs="tests/test*.c",
        support="tests/parse_flags.c",
        prepare="""touch config.h; echo '#define JSON_C_HAVE_INTTYPES_H 1' > json_config.h
            sed 's/@JSON_H_JSON_POINTER@/#include "json_pointer.h"/' json.h.cmakein > json.h""",
        tests="printf '%s\\n' ${programs/test_util_file} 'test_util_file .'",
        folder="tests",
        flags="-I. -DSTDC_HEADERS -DSIZEOF_INT=4 -DSIZEOF_INT64_T=8 -DSIZEOF_LONG=8"
        " -DSIZEOF_LONG_LONG=8 -DSIZEOF_SIZE_T=8 -DSIZEOF_SSIZE_T=8"
        + HEADERS
        + defined("STDARG_H LIMITS_H LOCALE_H USELOCALE SETLOCALE STRDUP STRCASECMP STRNCASECMP")
        + defined("SNPRINTF VSNPRINTF VASPRINTF DECL_INFINITY DECL_ISINF DECL_ISNAN DECL_NAN")
        + defined("OPEN STRTOLL STRTOULL"),
        lowers_count="json_object_put",
    ),
    Package(
        "libcbor",
        "0.8.0",
        library="src/*.c src/cbor/**/*.c",
        programs="test/[bcmpt]*_test.c test/stack*_test.c",
        support="test/assertions.c test/stream_expectations.c",
        prepare=r"""cd src/cbor; echo '#define CBOR_EXPORT' > cbor_export.h
            sed -E 's/#cmakedefine01 (.*)/#define \1 1/; s/\$.*GROWTH./2/; s/\$.*SIZE./2048/
                s/\$.*SPECIFIER.//; s/\$.*/0/' configuration.h.in > configuration.h""",
        flags="-Isrc -DEIGHT_BYTE_SIZE_T",
        libraries="-lcmocka",
        lowers_count="cbor_decref|cbor_intermediate_decref",
    ),
    Package(
        "libfyaml",
        "0.7.12",
        library="src/lib/*.c",
        programs="src/tool/fy-tool.c",
        support="src/xxhash/xxhash.c",
        tests="""printf 'fy-tool --dump -r %s\\n' test-errors/*/in.yaml
            printf 'fy-tool --dump %s\\n' emitter-examples/*.yaml""",
        folder="test",
        flags="-Iinclude -Isrc/lib -Isrc/xxhash -Isrc/valgrind -pthread" + strings("VERSION"),
        lowers_count=r"fy_\w+_unref(_rl)?",
    ),
    Package(
        "libexif",
        "0.6.24",
        library="libexif/**/*.c",
        programs="test/test-[gmnstv]*.c test/test-parse*.c test/test-extract.c",
        prepare="touch config.h; echo '#include <stdint.h>' > libexif/_stdint.h",
        tests="""printf 'test-%s\\n' gps mem null sorted tagtable value
            printf 'test-parse %s\\n' testdata/*.jpg
            printf 'test-parse --swap-byte-order %s\\n' testdata/*.jpg
            printf 'test-mnote %s\\n' testdata/*.jpg
            printf 'test-extract -o /dev/null %s\\n' testdata/*.jpg""",
        folder="test",
        flags="-I." + strings("GETTEXT_PACKAGE LOCALEDIR"),
        lowers_count=r"exif_\w+_unref",
    ),
    Package(
        "libxkbcommon",
        "1.5.0",
        library="src/[acksu]*.c src/text.c src/compose/*.c src/xkbcomp/[a-oq-z]*.c",
        programs="test/*[erg]comp.c test/co[mn][pt]*.c test/key[ms]*.c test/log.c test/rules-*.c",
        support="test/common.c src/xkbcomp/parser.c",
        prepare="""touch config.h
            echo '#define TEST_XKB_CONFIG_ROOT "test/data"' > test-config.h
            cd src/xkbcomp; bison -d -p _xkbcommon_ -o parser.c parser.y""",
        flags="-I. -Isrc -Iinclude -DDEFAULT_XKB_RULES='\"evdev\"' -DDEFAULT_XKB_MODEL='\"pc105\"'"
        " -DDEFAULT_XKB_LAYOUT='\"us\"' -DDEFAULT_XKB_VARIANT=NULL -DDEFAULT_XKB_OPTIONS=NULL"
        + defined("UNISTD_H MMAP STRNDUP ASPRINTF VASPRINTF SECURE_GETENV")
        + strings("DFLT_XKB_CONFIG_ROOT DFLT_XKB_CONFIG_EXTRA_PATH XLOCALEDIR"),
        lowers_count=r"xkb_\w+_unref",
    ),
    Package(
        "expat",
        "2.5.0",
        library="expat/lib/xmlparse.c",
        programs="expat/tests/runtests.c",
        support="expat/lib/xmlrole.c expat/lib/xmltok.c expat/tests/[cms]*.c",
        # Its cases are all in one program, which this lets run a sixtieth of them.
        prepare="""touch expat_config.h; cd expat/tests
            sed -i 's/runner->nchecks++;/if (runner->nchecks++ % 60 != atoi(getenv("PART"))) \\
                continue;/' minicheck.c""",
        tests="printf 'PART=%s runtests -q\\n' {0..59}",
        flags="-I. -Iexpat/lib -DXML_DTD -DXML_NS -DXML_CONTEXT_BYTES=1024 -DXML_DEV_URANDOM"
        " -DBYTEORDER=1234",
    ),
    Package(
        "cmark",
        "0.30.2",
        library="src/[bchilnrux]*.c src/man.c",
        programs="api_test/main.c",
        support="src/scanners.c api_test/harness.c api_test/cplusplus.cpp",
        prepare="""cd src; echo '#define CMARK_EXPORT' > cmark_export.h
            sed 's/#cmakedefine/#define/' config.h.in > config.h
            sed 's/@[A-Z_]*@/0/g' cmark_version.h.in > cmark_version.h""",
        flags="-Isrc",
    ),
    Package(
        "libconfig",
        "1.5",
        library="lib/libconfig.c lib/scanctx.c lib/strbuf.c lib/libconfigcpp.cc",
        programs="tests/tests.c examples/c++/*.cpp",
        support="lib/grammar.c lib/scanner.c tinytest/tinytest.c",
        prepare="cp lib/libconfigcpp.c++ lib/libconfigcpp.cc; cp examples/c++/*.cfg tests",
        folder="tests",
        flags="-Ilib -Itinytest",
    ),
    Package(
        "libyaml",
        "0.2.5",
        library="src/*.c",
        programs="tests/run-*er.c tests/example-*.c",
        tests="""for file in examples/*.yaml regression-inputs/*; do
                printf "run-%s $file\\n" scanner parser loader emitter dumper
                printf "example-%s < $file\\n" {reformatter,deconstructor}{,-alt}
            done""",
        flags="-Iinclude -DYAML_VERSION_MAJOR=0 -DYAML_VERSION_MINOR=2 -DYAML_VERSION_PATCH=5"
        + strings("YAML_VERSION_STRING"),
    ),
    Package(
        "sord",
        "0.16.14",
        library="src/sord.c src/syntax.c",
        programs="test/test_sord.c src/sordi.c",
        tests="echo test_sord; printf 'sordi %s\\n' tests/test-*.ttl",
        flags="-Iinclude -Isrc -I/usr/include/serd-0",
        libraries="-lserd-0",
        lowers_count="sord_node_free",
    ),
    Package(
        "mxml",
        "3.3.1",
        library="mxml-[a-p]*.c mxml-s[et][tr]*.c",
        support="mxml-search.c",
        programs="testmxml.c",
        prepare=r"sed -E 's/#undef (HAVE_.*(PRINTF|DUP|INT))/#define \1 1/' config.h.in > config.h",
        tests="echo testmxml test.xml /dev/null; printf 'testmxml %s\\n' test/*",
        lowers_count="mxmlRelease",
    ),
    Package(
        "tre",
        "0.8.0",
        library="lib/reg*.c lib/tre-*.c",
        programs="tests/retest.c tests/test-str-source.c",
        prepare="echo '#include <wctype.h>' > lib/tre-config.h",
        flags="-Ilib -DTRE_APPROX -DTRE_REGEX_T_FIELD=value"
        + HEADERS
        + defined("WCHAR_H")
        + strings("TRE_VERSION"),
    ),
    Package(
        "raptor2",
        "2.0.15",
        library="src/raptor_*.c src/ntriples_parse.c src/turtle_common.c",
        programs="utils/rapper.c",
        support="src/turtle_lexer.c src/turtle_parser.c src/snprintf.c src/sort_r.c",
        prepare="""cd src; sed 's/@[A-Z_]*@/0/' raptor2.h.in > raptor2.h
            rm raptor_{*_test,grddl,json,librdfa,libxml,nfc_icu,rdfxml,*rss*,win32,www_[cl]*}.c""",
        tests="""for file in turtle/*.ttl turtle-2013/*bad*.ttl trig/*.trig ntriples/*.n[qt]; do
                echo rapper -q -i $(sed 's/[-/].*//; s/ntriples/nquads/' <<< $file) $file
            done
            printf 'rapper -q -i turtle -o turtle %s\\n' turtle/test-*.ttl
            printf 'rapper -q -i turtle -o rdfxml-abbrev %s\\n' turtle/test-*.ttl""",
        folder="tests",
        flags="-Isrc -DRAPTOR_INTERNAL -DRAPTOR_WWW_NONE -DRAPTOR_MIN_VERSION_DECIMAL=0"
        " -DRAPTOR_VERSION_DECIMAL=0 -DRAPTOR_PARSER_TURTLE -DRAPTOR_PARSER_TRIG"
        " -DRAPTOR_PARSER_NQUADS -DRAPTOR_SERIALIZER_NTRIPLES -DRAPTOR_SERIALIZER_TURTLE"
        " -DRAPTOR_SERIALIZER_RDFXML_ABBREV -include stddef.h"
        + HEADERS
        + defined("ERRNO_H LIMITS_H MATH_H GETOPT GETOPT_H STRCASECMP VASPRINTF VSNPRINTF"),
        lowers_count="raptor_free_(uri|term|statement)",
    ),
    Package(
        "avro-c",
        "1.11.1",
        library="src/a[lr]*.c src/[c-w]*.c",
        programs="tests/test_avro_[1-9ds]*.c tests/test_[dr]*.c tests/test_avro_values.c",
        prepare="rm src/schema_specific.c",
        tests="printf 'srcdir=. %s\\n' $programs",
        folder="tests",
        flags="-Isrc",
        libraries="-ljansson",
        lowers_count=r"\w+_decref",
    ),
    Package(
        "libzip",
        "1.7.3",
        library="lib/*.c",
        programs="regress/ziptool_regress.c regress/tryopen.c regress/fread.c",
        support="regress/source_hole.c",
        # A test is run many times, so it must leave its archive as it was.
        prepare=r"""sed -i 's/write_memory_src_to_file(archive, memory_src)/0/' regress/ziptool*.c
            cd lib; touch config.h; rm *{bzip2,crypto,uwp,win32,winzip,xz}*.c
            (echo '#include <inttypes.h>'; sed -E 's/^typedef .* zip_(.*);/typedef \1 zip_\1;/
                /^(\$|#cmake)/d' ../cmake-zipconf.h.in) > zipconf.h
            echo 'char *_zip_err_str[1]; int _zip_nerr_str, _zip_err_type[1];' > zip_err_str.c""",
        tests=r"""for file in $(grep -LE '^program|big|many|stdin|[^ -~]' *.test); do
                names=$(awk '/^file(-del)? / { print "s/ " $2 " / " $3 " /g" }' $file)
                sed -n 's/^args/ziptool_regress -m/p' $file | sed "$names"
            done
            printf 'tryopen -c %s\n' *.zip; echo fread broken.zip""",
        folder="regress",
        flags="-Ilib -Isrc -DSIZEOF_OFF_T=8 -D_Nullable= -D_Nonnull="
        + HEADERS
        + defined("STDBOOL_H FSEEKO FTELLO MKSTEMP STRCASECMP")
        + strings("PACKAGE VERSION"),
        libraries="-lz",
        lowers_count="zip_source_free",
    ),
    Package(
        "re2",
        "20220601",
        library="re2/*.cc",
        programs="re2/testing/[cfm]*_test.cc re2/testing/pa*_test.cc re2/testing/req*_test.cc"
        " re2/testing/s[ei][mt]*_test.cc",
        support="util/rune.cc util/strutil.cc util/test.cc re2/testing/dump.cc",
        # Debian's tarball has no tables, and their generators would download their data.
        prepare="""cd re2; perl make_perl_groups.pl > perl_groups.cc
            sed -i 's|^_UNICODE_DIR = .*|_UNICODE_DIR = "/usr/share/unicode"|' unicode.py
            for name in unicode_{casefold,groups}; do python3 make_$name.py > $name.cc; done""",
        flags="-I. -pthread",
        lowers_count="Decref",
    ),
    Package(
        "libosip2",
        "5.3.0",
        library="src/osipparser2/*.c",
        programs="src/test/torture.c",
        tests="printf 'torture %s -c\\n' res/sip*[0-9] res/sdp*",
        folder="src/test",
        flags="-Iinclude" + HEADERS + defined("CTYPE_H STDARG_H SYS_TIME_H TIME_H LRAND48"),
    ),
    Package(
        "libonig",
        "6.9.8",
        library="src/reg*.c src/st.c src/unicode.c",
        programs="test/test_[rsu]*.c test/test_options.c sample/[celn]*.c",
        support="src/ascii.c src/big5.c src/cp*.c src/euc*.c src/gb*.c src/iso*.c src/koi8_r.c"
        " src/sjis*.c src/unicode_*_key.c src/utf*.c",
        prepare="touch src/config.h",
        flags="-Isrc -DSIZEOF_INT=4 -DSIZEOF_LONG=8 -DSIZEOF_VOIDP=8" + HEADERS,
    ),
    Package(
        "wbxml2",
        "0.11.8",
        library="src/*.c",
        programs="tools/xml2wbxml_tool.c",
        prepare="""for file in src/*.h.cmake tools/config.h.cmake; do
                sed -E '/VERBOSE| (const|size_t)$/d; s/cmakedefine/define/' $file > ${file%.*}
            done""",
        tests="printf 'xml2wbxml_tool -o /dev/null %s\\n' test/tools/*/*.xml",
        flags="-I. -Isrc",
        libraries="-lexpat",
    ),
    Package(
        "libmspack",
        "0.11",
        library="mspack/*.c",
        programs="test/*_test.c",
        support="test/md5.c",
        prepare="cp test/test_files/*/*.{cab,chm,xor,kwj} .",
        flags="-Imspack -Itest -DTEST_FILES=. -DSIZEOF_OFF_T=8" + defined("INTTYPES_H FSEEKO"),
    ),
    Package(
        "xmlrpc-c",
        "1.33.14",
        library="src/[jmp]*.c src/registry.c src/system_method.c src/xmlrpc_[abdeps]*.c",
        programs="test/test.c",
        support="test/[mpvx]*.c test/seri*.c test/testtool.c lib/libutil/*.c lib/util/casprintf.c"
        " lib/expat/xmlparse/*.c lib/expat/xmltok/xmltok.c"
        " lib/expat/xmltok/xmlrole.c src/[bdtv]*.c src/resource.c",
        # Its cases are all in one program, which this lets run one group of them.
        prepare=r"""./configure --disable-{curl,libwww}-client --disable-cplusplus
            make version.h; make -C include xmlrpc-c/config.h; make -C lib/expat/gennmtab
            lib/expat/gennmtab/gennmtab > lib/expat/nametab.h
            rm src/xmlrpc_server_* lib/libutil/lock_windows.c
            sed -i -E '/test_(server|abyss|client).*\(\);/d
                s/^        (test\w+\(\);)/if (__COUNTER__ == atoi(getenv("PART"))) \1/
            ' test/test.c""",
        tests="printf 'PART=%s test\\n' {0..13}",
        folder="test",
        flags="-I. -Iinclude -Ilib/util/include -Ilib/expat -Ilib/expat/xmlparse"
        " -Ilib/expat/xmltok -pthread",
        lowers_count="xmlrpc_DECREF",
    ),
    Package(
        "augeas",
        "1.14.0",
        library="src/[bfgjt]*.c src/ast.c src/augeas.c src/info.c src/lens.c src/put.c"
        " src/pathx.c src/regexp.c src/syntax.c",
        programs="src/augparse.c tests/fatest.c",
        support="src/[ehmx]*.c src/internal.c src/lexer.c src/parser.c src/ref.c src/augrun.c"
        " tests/cutest.c",
        prepare="./configure --without-selinux; make -C gnulib/lib; make -C src datadir.h",
        tests="printf 'augparse --nostdinc -I ../lenses %s\\n' modules/*.aug; echo fatest",
        folder="tests",
        flags="-I. -Isrc -Ignulib/lib -I/usr/include/libxml2 -include config.h",
        libraries="gnulib/lib/.libs/libgnu.a -lxml2",
        lowers_count="unref",
    ),
    Package(
        "libgsf",
        "1.14.50",
        library="gsf/gsf-*.c",
        programs="tools/gsf.c tests/test-cp-[mz]*.c tests/test-[xt]*.c tests/test-gzip1.c"
        " tests/test-out-gzip1.c tests/test-outmem*.c tests/test-msole1.c",
        support="gsf/version.c",
        prepare="""echo '#define GSF_MAJOR_VERSION 1' > gsf-config.h
            rm gsf/*http.c; sed -i /input_http/d gsf/gsf-utils.c; gzip -k README
            python3 -m zipfile -c a.zip README tools; tar cf a.tar README tools""",
        tests="""{ printf 'gsf %s\\n' {list,listprops}' a.'{zip,tar} 'cat a.'{zip,tar}' README'
            printf 'gsf create%s %s README tools\\n' ole a.ole zip b.zip
            echo test-cp-zip a.zip c.zip; echo test-gzip1 README.gz; echo test-textline README
            echo test-out-gzip1 b.gz; echo test-outmem-printf out; echo test-xml
            } | sed 's/^/G_SLICE=always-malloc /'""",
        flags="-I. -Igsf -I/usr/include/libxml2"
        + GLIB
        + strings("GETTEXT_PACKAGE GSFLOCALEDIR")
        + " -DGSF_MINOR_VERSION=0 -DGSF_MICRO_VERSION=0",
        libraries="-lgio-2.0 -lgobject-2.0 -lglib-2.0 -lxml2 -lz",
        lowers_count=r"\w+_unref",
    ),
    Package(
        "isl",
        "0.25",
        library="isl_aff.c isl_ast.c isl_constraint.c isl_input.c isl_local_space.c isl_output.c"
        " isl_point.c isl_schedule_tree.c isl_space.c isl_union_map.c isl_val.c",
        programs="isl_test.c",
        support="used/*.c",
        # Its cases are all in one program, which this lets run one of them.
        prepare=r"""./configure --with-int=gmp; make gitversion.h; mkdir used
            sed -n '/^libisl_la_SOURCES/,/LIBADD/p' Makefile.am | grep -o '\w*\.c' > names
            for name in $(< names) isl_gmp.c isl_val_gmp.c; do ln -s ../$name used; done
            sed -i 's/printf("%s.n", tests.i..name);/if (i != atoi(getenv("PART"))) continue;/' \
                isl_test.c""",
        tests="printf 'srcdir=. PART=%s isl_test\\n' {0..99}",
        flags="-I. -Iinclude",
        libraries="-lgmp",
        lowers_count=r"isl_\w+_free",
    ),
    Package(
        "util-linux",
        "2.38.1",
        library="libsmartcols/src/*.c libmount/src/[fo]*.c libmount/src/tab.c"
        " libmount/src/tab_[dp]*.c libmount/src/cache.c",
        programs="libsmartcols/samples/[fgtw]*.c text-utils/column.c misc-utils/findmnt.c",
        support="libmount/src/i*.c libmount/src/[lmuv]*.c libmount/src/btrfs.c"
        " libmount/src/tab_update.c libmount/src/context*.c misc-utils/findmnt-verify.c"
        " lib/[bfijlm]*.c lib/ca[n]*.c lib/color*.c lib/c_*.c lib/e[n]*.c lib/pa*.c lib/pr*.c"
        " lib/pw*.c lib/s[ty]*.c lib/t[it]*utils.c lib/cpuset.c lib/randutils.c",
        prepare="""./configure --disable-nls --without-{udev,python,selinux,tinfo,ncursesw}
            rm libmount/src/fuzz.c""",
        tests=r"""ts_run() { echo "$@"; }
            TS_SELF=libsmartcols TESTPROG=fromfile
            source <(sed -n '/^ts_run/,/TS_OUTPUT/p' libsmartcols/fromfile |
                sed 's/>>.*//')
            printf '%s\n' title tree 'tree --json' wrap grouping-{simple,overlay}
            for file in column/files/*; do
                printf "column %s $file\n" '' -t '-t -J -N a,b,c' '-t -R 2 -O 3,1' \
                    '-t -r 5 -i 1 -p 2'
            done
            for file in findmnt/files/* libmount/files/{fstab*,mtab,mountinfo*}; do
                printf "findmnt -k -F $file %s\n" -l -J -U '-t ext3' '-O rw' '-R /' '-S tmpfs'
            done""",
        folder="tests/ts",
        flags="-include config.h -I. -Iinclude -Ilibblkid/src -Ilibmount/src -Ilibsmartcols/src"
        + strings("LOCALEDIR _PATH_RUNSTATEDIR _PATH_SYSCONFSTATICDIR"),
        libraries="-l:libblkid.so.1",
        lowers_count=r"(mnt|scols)_unref_\w+",
    ),
    Package(
        "gmime",
        "3.2.13",
        library="gmime/gmime*.c gmime/internet-address.c",
        programs="tests/test-[em]*.c tests/test-[fh][ie]*.c tests/test-pa*.c tests/test-auto*.c",
        support="util/*.c tests/testsuite.c",
        prepare="""touch config.h
            sed 's/@GMIME_[A-Z_]*@/3/' gmime/gmime-version.h.in > gmime/gmime-version.h""",
        tests="""for name in $programs; do echo G_SLICE=always-malloc $name data/${name#test-}; done
            printf 'G_SLICE=always-malloc test-parser %s\\n' *.msg""",
        folder="tests",
        flags="-I. -Igmime -Iutil -DHAVE_CONFIG_H"
        + GLIB
        + HEADERS
        + defined("SYS_MMAN_H MMAP MUNMAP MSYNC FSYNC POLL_H TIME_H NETDB_H GETHOSTNAME"),
        libraries="-lgio-2.0 -lgobject-2.0 -lglib-2.0 -lz",
        lowers_count=r"\w+_unref",
    ),
    Package(
        "fontconfig",
        "2.14.1",
        library="src/fc[cdfhil]*.c src/fcm*.c src/fc[n-x]*.c",
        programs="test/test-name*.c test/test-family*.c test/test-bz[189][3796]*.c"
        " test/test-issue1[08]*.c fc-list/*.c fc-match/*.c fc-pattern/*.c fc-query/*.c",
        support="src/fcatomic.c src/ftglue.c",
        prepare="""./configure --disable-{nls,docs}
            make -C src fcalias.h fcftalias.h fcobjshash.h
            echo "<fontconfig><dir>$PWD/test</dir><include>$PWD/conf.d</include></fontconfig>" \\
                > test/fonts.conf""",
        tests="""{ printf '%s\\n' $programs 'fc-query 4x6.pcf' 'fc-list : family lang'
            printf 'fc-match %s\\n' '-s serif:bold' '-a mono:lang=ja' '-v sans-12'
            printf 'fc-pattern %s\\n' '-c -d serif' '-f %{family|downcase}%{=unparse} a,b:size=[1'
            } | sed "s|^|FONTCONFIG_FILE=$PWD/fonts.conf |" """,
        folder="test",
        flags="-I. -Isrc -I/usr/include/freetype2 -DHAVE_CONFIG_H -pthread"
        + strings("FC_CACHEDIR CONFIGDIR FONTCONFIG_PATH FC_TEMPLATEDIR SRCDIR"),
        libraries="-lfreetype -lexpat",
        lowers_count="Fc(Pattern|CharSet|Config|RuleSet|StrSet)Destroy",
    ),
    Package(
        "libksba",
        "1.6.3",
        library="src/asn1-func*.c src/ber-[dh]e*.c src/[cdknortuw]*.c",
        programs="tests/cert-basic.c tests/t-*.c",
        support="src/asn1-parse.c src/asn1-tables.c src/v*.c tests/sha1.c",
        prepare="./configure; make -C tests oidtranstbl.h",
        tests="""printf 'srcdir=. %s\\n' $programs
            printf 'cert-basic --verbose %s\\n' samples/*.crt
            printf 't-cms-parser %s\\n' samples/*.{p7m,p7s,cms}""",
        folder="tests",
        flags="-I. -Isrc -Itests -DHAVE_CONFIG_H",
        libraries="-lgpg-error",
        lowers_count="ksba_(cert|name)_release",
    ),
    Package(
        "hunspell",
        "1.7.1",
        library="src/hunspell/*.cxx",
        programs="src/tools/example.cxx src/tools/analyze.cxx",
        tests="""for file in *.good *.wrong; do
                printf "%s ${file%.*}.aff ${file%.*}.dic $file\\n" example
            done
            echo analyze morph.aff morph.dic morph.good""",
        folder="tests",
        flags="-Isrc/hunspell -DHUNSPELL_STATIC",
    ),
    Package(
        "popt",
        "1.19",
        library="src/popt*.c",
        programs="tests/test*.c tests/tdict.c",
        prepare="./configure --disable-nls",
        tests="""run() { echo HOME=. "$1" "${@:4}"; }
            source <(grep '^run ' testit.sh)
            printf 'test3 %s\\n' test3-data/*.input; echo test2 --help""",
        folder="tests",
        flags="-I. -Isrc -DHAVE_CONFIG_H" + strings("POPT_SYSCONFDIR"),
    ),
    Package(
        "discount",
        "2.2.7",
        library="mkdio.c markdown.c generate.c resource.c toc.c css.c xml*.c Csio.c emmatch.c"
        " github_flavoured.c tags.c setup.c",
        programs="main.c",
        support="docheader.c version.c dumptree.c basename.c html5.c flags.c pgm_options.c"
        " gethopt.c",
        # Each case's input goes into a file of its own.
        prepare=r"""./configure.sh; make blocktags version.c; set +e
            title() { :; }; summary() { :; }; exit() { :; }; match() { :; }
            try() {
                local flags=; while [[ $1 == -* ]]; do flags+=" $1"; shift; done
                echo "$2" > $((++count)).in; echo "main$flags $count.in"
            }
            for file in tests/*.t; do source <(grep -av '^\. ' $file); done |
                grep -a ^main > list""",
        tests="cat list",
        flags="-I." + strings("BRANCH VERSION"),
    ),
    Package(
        "libtasn1-6",
        "4.19.0",
        library="lib/[cdegps]*.c",
        programs="tests/Test_[ceiops]*.c tests/Test_tree.c tests/[cos]*.c tests/reproducers.c",
        support="lib/ASN1.c lib/version.c lib/gl/c-ctype.c",
        prepare="./configure --disable-doc",
        tests=r"""files=$(sed -n 's/^\s*\(ASN1\w*=\)$(srcdir).\(\S*\).*/\1\2/p' Makefile.am)
            for name in $programs; do echo $files $name; done""",
        folder="tests",
        flags="-I. -Ilib -Ilib/includes -Ilib/gl -DHAVE_CONFIG_H -DASN1_BUILDING",
    ),
    Package(
        "lcms2",
        "2.14",
        library="src/cms*.c",
        programs="testbed/testcms2.c",
        support="testbed/testplugin.c testbed/zoo_icc.c",
        # Its cases are all in one program, which this lets run one of them, with plain malloc.
        prepare="""sed -i 's/^    TotalTests++;/if (TotalTests++ != atoi(getenv("PART"))) return;/
            s/DoSpeedTests = 1/DoSpeedTests = 0/; /cmsPlugin(&DebugMemHandler)/d
            ' testbed/testcms2.c""",
        tests="printf 'PART=%s testcms2\\n' {0..160}",
        folder="testbed",
        flags="-Iinclude -Isrc -pthread",
    ),
]

SET_ASIDE = [
    Package(
        "libstrophe",
        "0.12.2",
        library="src/[a-chj]*.c src/parser_expat.c src/resolver.c src/sasl.c src/stanza.c",
        programs="tests/test_[bchjr]*.c tests/test_s[cet][rna]*.c tests/check_parser.c",
        support="src/[demu]*.c src/rand.c src/s[chno]*.c src/tls.c src/tls_dummy.c tests/test.c",
        flags="-I. -Isrc" + defined("DECL_VA_COPY SNPRINTF VSNPRINTF"),
        libraries="-lexpat -lresolv",
        lowers_count="xmpp_stanza_release|hash_release|xmpp_conn_release",
    ),
    Package(
        "rasqal",
        "0.9.33",
        library="src/rasqal_[a-o]*.c src/rasqal_[pr-x]*.c src/rasqal_query.c"
        " src/rasqal_query_[rw]*.c src/rasqal_query_tr*.c",
        programs="utils/roqet.c",
        support="src/s[np]*.c libsv/sv.c libmtwist/mt.c libmtwist/seed.c utils/re*.c",
        prepare="./configure --with-regex-library=posix --with-decimal=none"
        " --with-digest-library=internal --with-uuid-library=internal",
        tests="""for file in {Expr1,Expr2,ExprBuiltins,aggregate,examples,sort,sparql11}/*.rq; do
                echo roqet -q -D Expr1/data-1.ttl -D sort/data-sort-4.ttl $file
            done
            printf 'roqet -q -n %s\\n' {syntax,update,warnings}/*.rq""",
        folder="tests/sparql",
        flags="-Isrc -Ilibsv -Ilibmtwist -I/usr/include/raptor2 -DHAVE_CONFIG_H -DRASQAL_INTERNAL"
        " -DSV_CONFIG -DMTWIST_CONFIG",
        libraries="-lraptor2",
        lowers_count="rasqal_free_(literal|variable|expression|row|rowsource)|raptor_free_uri",
    ),
    Package(
        "libxslt",
        "1.1.35",
        library="libxslt/*.c libexslt/*.c",
        programs="xsltproc/xsltproc.c",
        prepare="./configure --without-{python,crypto,plugins}",
        tests="""for file in general/bug-[1-9]?.xsl; do
                echo xsltproc --nonet $file docs/$(basename $file .xsl).xml
            done
            for file in REC/test-[5-9]*.xsl exslt/{common,functions,sets,strings}/*.1.xsl; do
                echo xsltproc --nonet $file ${file%.xsl}.xml
            done""",
        folder="tests",
        flags="-I. -Ilibxslt -Ilibexslt -I/usr/include/libxml2 -DHAVE_CONFIG_H",
        libraries="-lxml2",
        lowers_count="xmlDictFree",
    ),
    Package(
        "hwloc",
        "2.9.0",
        library="hwloc/[cdm]*.c hwloc/topology.c hwloc/topology-synthetic.c hwloc/topology-xml.c"
        " hwloc/topology-xml-nolibxml.c",
        programs="tests/hwloc/[cm][pe]*.c tests/hwloc/xmlbuffer.c tests/hwloc/hwloc_[dios]*.c"
        " tests/hwloc/hwloc_groups.c tests/hwloc/hwloc_topology_[dr]*.c",
        support="hwloc/[bps]*.c hwloc/traversal.c hwloc/topology-[hn][ao]*.c"
        " hwloc/topology-linux.c",
        prepare="./configure --disable-{io,libxml2,cpuid,cairo,libudev,plugins}",
        tests="printf 'HWLOC_SYNTHETIC=\"pack:2 numa:1 core:2 pu:2\" %s\\n' $programs",
        flags="-Iinclude -Ihwloc -DHWLOC_INSIDE_LIBHWLOC"
        + strings("HWLOC_PLUGINS_PATH RUNSTATEDIR"),
    ),
    Package(
        "libnftnl",
        "1.2.4",
        library="src/**/*.c",
        programs="tests/nft-*.c",
        prepare="./configure",
        flags="-I. -Iinclude -Isrc -DHAVE_CONFIG_H",
        libraries="-lmnl",
    ),
    Package(
        "lilv",
        "0.24.14",
        library="src/*.c",
        programs="test/test_[b-rt-w]*.c",
        support="src/zix/*.c test/lilv_test_utils.c",
        prepare="mkdir -p bundles; cp -r test/core.lv2 bundles",
        flags="-Iinclude -Isrc -I/usr/include/serd-0 -I/usr/include/sord-0 -I/usr/include/sratom-0"
        " -DLILV_INTERNAL -DZIX_STATIC -DLILV_TEST_DIR='\".\"' -DLILV_TEST_BUNDLE='\"none\"'",
        libraries="-lsord-0 -lserd-0 -lsratom-0",
        lowers_count="sord_node_free",
    ),
]
