#include "native/inspect/results.h"

#include <unistd.h>

#include "core/formats/graph_writer.h"
#include "core/formats/profile_writer.h"
#include "core/graph/sums.h"
#include "core/options/options.h"
#include "core/options/styles.h"
#include "core/saving/file.h"
#include "core/saving/file_output.h"
#include "core/verdict/summary.h"
#include "native/inspect/contents.h"
#include "native/inspect/running.h"
#include "native/observer/base/host.h"
#include "native/observer/reading/objects.h"
#include "native/observer/walking/memory.h"
#include "record/heap/recording.h"
#include "record/saving/file_names.h"

/* Of an earlier inspection of the same process, or NULL. */
static const char *earlier_path;

const char *results_choose_path(int pid)
{
    const char *problem = NULL;
    const char *path = NULL;

    recording.run.pid = pid;
    if (options.profile_file && !(path = file_name_expand(options.profile_file, &problem)))
        platform_refuse_option("--profile-file", text_format("That is no file name: %s.", problem));
    for (unsigned number = 1; !path || (!options.profile_file && file_exists(path)); number++) {
        earlier_path = path;
        path = text_format("inspect.%d.%u.lw", pid, number);
    }
    if ((problem = file_check_writable(path)))
        fail(1, "cannot write %s: %s. Name another file with --profile-file", path, problem);
    return path;
}

static void complete(Profile *profile, const Graph *graph)
{
    Array *live = graph_usage(graph);
    ULong bytes = usage_total(live).bytes;

    profile->objects.end = all_objects.count;
    profile->calls.end = all_calls.count;
    profile->contexts = (Rows){CONTEXT_FIRST_CALL, contexts_end()};
    profile->measures[MEASURE_LIVE] = profile->measures[MEASURE_PEAK] = live;
    graph_add_leak_kinds(graph, profile);
    profile->snapshots = NEW_ARRAY(Snapshot);
    array_add(profile->snapshots, &(Snapshot){SNAPSHOT_PEAK, .totals.heap = bytes,
                                              .usage = usage_pack_all(live, NULL)});
    profile->walk = (WalkNote){"as it was inspected", .heap_bytes = bytes};
}

typedef struct {
    const Profile *profile;
    const Graph *graph;
} Results;

static void write_profile(Output *out, const void *data)
{
    const Results *results = data;
    GraphWriter writer =
        graph_writer(results->graph->arena, out, (FirstRows){.context = CONTEXT_FIRST_CALL});

    profile_write_heading(out, &results->profile->run);
    graph_send(results->graph, &writer.sink);
    graph_writer_finish(&writer);
    profile_write_rest(out, results->profile);
}

/* Distributions' debug files for the C library say nothing of the program's types. */
static bool may_have_types(void)
{
    for (unsigned id = 0; id < all_objects.count; id++) {
        const CodeObject *object = object_by_id(id);
        const ElfFile *file = &file_of(object)->file;
        const char *build = object->identity.build_id;

        if (elf_has_section(file, ".debug_info") ||
            (!object->soname && build && strlen(build) > 2 &&
             file_exists(text_format("%s/usr/lib/debug/.build-id/%.2s/%s.debug",
                                     options.sysroot ?: "", build, build + 2))))
            return true;
    }
    return options.debug_folder;
}

/* Only leakwalk-report reads debug info. */
static bool report_has_types(const char *path)
{
    return options.reads_lines && options.report_program &&
           access(options.report_program, X_OK) == 0 && !file_is_stream(path) && may_have_types();
}

static int run_report(const char *path, const char *program)
{
    const char *arguments[8] = {options.report_program, "summary"};
    const char **next = arguments + 2;

    if (options.sysroot)
        *next++ = text_format("--sysroot=%s", options.sysroot);
    if (options.debug_folder)
        *next++ = text_format("--debug-dir=%s", options.debug_folder);
    if (program && options.sysroot) /* It is not where the profile says, under that. */
        *next++ = text_format("--debug-dir=%s", path_beside(program, "."));
    *next++ = "--";
    *next = path;
    return run_program(arguments, STDIN_FILENO, STDOUT_FILENO);
}

int results_give(Profile *profile, const Graph *graph, const char *path, const char *program)
{
    Buffer text = buffer_start();
    Buffer contents = buffer_start();

    complete(profile, graph);
    contents_print(&contents.out, graph, profile->measures[MEASURE_LIVE], options.shown_contents);
    memory_release();

    const char *problem = file_write(path, write_profile, &(Results){profile, graph});
    const char *shown = text_escaped(path, "");
    bool has_failed = problem;

    if (!problem && report_has_types(path)) {
        arena_clear(graph->arena);
        has_failed = run_report(path, program) != 0;
    } else {
        Verdict verdict = verdict_find(profile, graph);

        verdict.style = verdict_style_for(STDOUT_FILENO);
        summary_print(&text.out, profile, &verdict, NULL);
    }
    print(&text.out, "%s", buffer_text(&contents));
    if (!problem)
        print(&text.out, "\nTo explore it: leakwalk-report html -o inspect.html %s\n", shown);
    if (!problem && earlier_path)
        print(&text.out, "To see what has grown: leakwalk-report diff %s %s\n", earlier_path,
              shown);
    has_failed |= !write_whole(STDOUT_FILENO, text.bytes->elements, text.bytes->count);
    if (problem)
        fail(1, "cannot write %s: %s", path, problem);
    return has_failed;
}
