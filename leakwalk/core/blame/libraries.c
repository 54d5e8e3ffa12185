#include "core/blame/libraries.h"

#include "core/base/text.h"
#include "core/blame/names.h"
#include "core/blame/pascal.h"
#include "core/blame/runtimes.h"
#include "core/model/symbol_names.h"

bool frame_is_allocator(const SourceFrame *frame)
{
    static const char *const family[] = {
        "malloc",   "calloc",         "realloc",       "reallocarray",
        "memalign", "posix_memalign", "aligned_alloc", "valloc",
        "pvalloc",  "operator new*",  "__builtin_new", "__builtin_vec_new",
        NULL};

    if (frame->language)
        return false;
    return (frame->object && frame->object->is_replacement) ||
           (frame->function &&
            (text_matches_any(frame->function, family) || pascal_is_runtime(frame->function)));
}

static bool is_library_object(const CodeObject *object)
{
    static const char *const names[] = {"libc.so*",  "libc-2.*",    "libc.musl*", "libuClibc*",
                                        "ld-*",      "ld.so*",      "libm.so*",   "libpthread*",
                                        "libdl.so*", "libdl-*",     "librt.so*",  "libresolv*",
                                        "libnss_*",  "libgcc_s*",   "libstdc++*", "libc++*",
                                        "libstd-*",  "vgpreload_*", NULL};

    return text_matches_any(text_file_name(object->path), names);
}

static bool source_matches(const SourceFrame *frame, const char *const *paths)
{
    if (frame->file[0] == '/' || !frame->directory)
        return text_matches_any(frame->file, paths);
    return text_matches_any(text_format("%s/%s", frame->directory, frame->file), paths);
}

static bool is_library_source(const SourceFrame *frame)
{
    static const char *const paths[] = {"*/include/c++/*",  "*/include/*/c++/*",
                                        "*/include/bits/*", "*/include/*-linux-*/bits/*",
                                        "/rustc/*",         "/usr/src/rustc-*",
                                        "/rust/deps/*",     "*/lib/rustlib/src/*",
                                        "library/*.rs",     NULL};

    return source_matches(frame, paths);
}

/* Valgrind 3.17 cannot demangle these. The first crate in one is Cs, a hash, _ and its name. */
static bool is_mangled_rust_library(const char *function)
{
    static const char *const crates[] = {"_5alloc*",     "_4core*",     "_3std*",
                                         "_9hashbrown*", "_7___rustc*", NULL};
    const char *crate = text_starts_with(function, "_R") ? strstr(function, "Cs") : NULL;

    return crate && text_matches_any(crate + strcspn(crate, "_"), crates);
}

static bool is_library_name(const char *function)
{
    static const char *const scopes[] = {"std::*",   "__gnu_cxx::*",  "__cxxabiv1::*",  "alloc::*",
                                         "core::*",  "hashbrown::*",  "<std::*",        "<alloc::*",
                                         "<core::*", "<hashbrown::*", "<* as alloc::*", "__rust_*",
                                         "__rdl_*",  "__rustc::*",    "__rustc[*",      NULL};

    /* To take a name apart costs far more than this, and most are in no scope. */
    bool may_match = strstr(function, "::") || strstr(function, "__r");

    return is_mangled_rust_library(function) || is_atomic_helper_name(function) ||
           (may_match && text_matches_any(name_qualified(name_without_clone(function)), scopes));
}

bool path_is_python_library(const char *path)
{
    static const char *const own[] = {"<frozen *>", "*/lib/python3.*/*", "*/lib64/python3.*/*",
                                      "*/python3*.zip/*", NULL};

    return text_matches_any(path, own) && !text_matches(path, "*-packages/*");
}

/* The file that holds the code, or NULL. */
static const char *home_of(const SourceFrame *frame)
{
    if (frame->object || !frame->language || !frame->file)
        return frame->object ? frame->object->path : NULL;
    return frame->directory ? text_format("%s/%s", frame->directory, frame->file) : frame->file;
}

/* A user's specialisation of std::hash is the user's code, so the source file has the last word. */
bool frame_is_standard_library(const SourceFrame *frame)
{
    if (frame->object && is_library_object(frame->object))
        return true;
    if (runtime_is_passing_on(frame))
        return true;
    if (home_of(frame) && path_is_python_library(home_of(frame)))
        return true;
    if (frame->language)
        return runtime_has_frame(frame);
    if (frame->file)
        return is_library_source(frame);
    return frame->function && is_library_name(frame->function);
}

bool frame_is_installed(const SourceFrame *frame)
{
    static const char *const paths[] = {"/lib*",
                                        "/usr/lib*",
                                        "/bin/*",
                                        "/sbin/*",
                                        "/usr/bin/*",
                                        "/usr/sbin/*",
                                        "/usr/*-linux-*/*",
                                        "/nix/store/*",
                                        "*/site-packages/*",
                                        "*/dist-packages/*",
                                        "*/node_modules/*",
                                        NULL};

    return (frame->object && frame->object->interpreter) ||
           (home_of(frame) && text_matches_any(home_of(frame), paths));
}

bool frame_is_others_code(const SourceFrame *frame)
{
    static const char *const sources[] = {
        "/usr/include/*", "*/.cargo/registry/*", "*/pkg/mod/*", "*/third?party/*", "*/thirdparty/*",
        "*/3rdparty/*",   "*/vendor/*",          "*/deps/*",    "*/_deps/*",       NULL};
    static const char *const glue[] = {"_cgo_*", "*._cgo_*", "*._Cfunc_*", "runtime.*", NULL};

    if (frame->object && runtime_has_object(frame->object))
        return true;
    if (frame_is_installed(frame) &&
        (frame->language ? text_matches(home_of(frame), "*/*-packages/*") ||
                               strstr(home_of(frame), "/node_modules/")
                         : strstr(text_file_name(frame->object->path), ".so") != NULL))
        return true;
    return (frame->file && source_matches(frame, sources)) ||
           (frame->function && !frame->language && text_matches_any(frame->function, glue));
}
