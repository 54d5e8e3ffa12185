/* For libFuzzer: reads a profile and, if it is accepted, runs every command on it. */
#include "core/blame/view.h"
#include "core/formats/graph_format.h"
#include "report/commands/commands.h"
#include "report/profiles/saved_graph.h"
#include "report/symbols/debug_files.h"

typedef int (*Command)(Output *out, const Request *request);

/* The program keeps what it reads until it exits. */
const char *sanitizer_options(void) __asm__("__asan_default_options");
const char *sanitizer_options(void)
{
    return "detect_leaks=0";
}

static void run(Command command, Request request)
{
    g_auto(Buffer) output = buffer_start();

    command(&output.out, &request);
}

/* With its checksums mended, or hardly any change would get past them. */
static bool read_graph(Input *input)
{
    for (size_t i = 0; i < array_size(input->file.graph_data); i++) {
        DataPiece *piece = ARRAY_AT(DataPiece, input->file.graph_data, i);

        piece->checksum = graph_checksum(piece->bytes, piece->length);
    }
    return !saved_graph_read(&input->file, &input->arena, &input->graph);
}

static void ask_graph(Input *input)
{
    const Graph *graph = input->graph;
    g_autofree char *address =
        g_strdup_printf("%lu", graph->block_count ? graph->blocks->start : 0);

    CHECK(graph_is_valid(graph));
    run(command_why, (Request){.input = input});
    run(command_why, (Request){input, NULL, (char *[]){"random"}, 1});
    run(command_why, (Request){input, NULL, (char *[]){"*"}, 1});
    run(command_who_points_at, (Request){input, NULL, &address, 1});
    run(command_retainers, (Request){.input = input});
    input_add_leak_kinds(input);
    if (input->file.profile.measures[MEASURE_LEAKED])
        run(command_leaks, (Request){.input = input});
    run(command_types, (Request){.input = input});
    run(command_heap_snapshot, (Request){.input = input});
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    static const Command commands[] = {command_top,    command_massif, command_callgrind,
                                       command_folded, command_pprof,  command_html,
                                       command_diff};
    Input input = {.name = "input"};

    debug_places.sysroot = "/dev/null"; /* So that no file is read. */
    view_options.depth = 200;
    report_options.skip_frames = "0";
    report_options.leak_frames = 12;
    report_options.measure = report_options.most_lines = report_options.most_growth = NOT_GIVEN;
    report_options.as_json = size % 2;
    if (!input_read(data, size, &input) && (!input.file.graph_data || read_graph(&input))) {
        for (unsigned i = 0; i < COUNT_OF(commands); i++)
            run(commands[i], (Request){&input, .earlier = &input});
        if (input.file.profile.use.groups)
            run(command_idle, (Request){.input = &input});
        if (input.file.chains)
            run(command_why, (Request){.input = &input});
        else if (input.graph)
            ask_graph(&input);
    }
    input_drop_graph(&input);
    return 0;
}
