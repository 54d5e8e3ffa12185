#include "core/blame/runtimes.h"

#include "core/base/text.h"
#include "core/model/named_code.h"

typedef struct {
    const char *language;
    const char *const *objects;   /* Patterns, as the next are. */
    const char *const *functions; /* Of its library. */
    const char *advice;
} Runtime;

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static const Runtime runtimes[] = {
    {LANGUAGE_JAVASCRIPT, LIST("node", "nodejs", "libnode.so*"), LIST(NULL),
     "To see JavaScript's functions, give node --perf-basic-prof and "
     "--interpreted-frames-native-stack."},
    {LANGUAGE_JAVA, LIST("libjvm.so"), LIST("java.*", "javax.*", "jdk.*", "sun.*", "com.sun.*"),
     "To see Java's methods, give java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "
     "-XX:+DumpPerfMapAtExit, or run jcmd PID Compiler.perfmap in place of the last two."},
    {LANGUAGE_DOTNET, LIST("libcoreclr.so"),
     LIST("System.*", "Microsoft.*", "Interop*", "*::IL_STUB_*"),
     "To see .NET's methods, set DOTNET_PerfMapEnabled=3."},
};

static bool is_runtimes(const Runtime *runtime, const CodeObject *object)
{
    return text_matches_any(text_file_name(object->path), runtime->objects);
}

/* node's own modules have paths such as node:internal/timers. */
bool runtime_has_frame(const SourceFrame *frame)
{
    for (const Runtime *runtime = runtimes; runtime < runtimes + COUNT_OF(runtimes); runtime++) {
        if (strcmp(frame->language, runtime->language) == 0)
            return text_matches_any(frame->function, runtime->functions) ||
                   text_starts_with(frame->directory ?: frame->file ?: "", "node:");
    }
    return strcmp(frame->language, LANGUAGE_RUNTIME) == 0;
}

bool runtime_has_object(const CodeObject *object)
{
    for (const Runtime *runtime = runtimes; runtime < runtimes + COUNT_OF(runtimes); runtime++) {
        if (is_runtimes(runtime, object))
            return true;
    }
    return false;
}

bool runtime_is_passing_on(const SourceFrame *frame)
{
    return frame->object && frame->function && runtime_has_object(frame->object) &&
           text_matches_any(frame->function,
                            LIST("Builtins_*", "v8impl::*",
                                 "v8::internal::FunctionCallbackArguments::*",
                                 "*v8::internal::*HandleApiCall*", "JavaCalls::*"));
}

static bool has_names(const Profile *profile, const Runtime *runtime)
{
    for (unsigned id = profile->calls.first; id < profile->calls.end; id++) {
        const NamedCode *named = call_by_id(id)->named;

        if (named && strcmp(named->language, runtime->language) == 0)
            return true;
    }
    return false;
}

const char *runtime_missing_names(const Profile *profile)
{
    for (unsigned id = profile->objects.first; id < profile->objects.end; id++) {
        for (const Runtime *runtime = runtimes; runtime < runtimes + COUNT_OF(runtimes);
             runtime++) {
            if (is_runtimes(runtime, object_by_id(id)) && !has_names(profile, runtime))
                return runtime->advice;
        }
    }
    return NULL;
}
