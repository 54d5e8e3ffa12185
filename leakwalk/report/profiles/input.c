#include "report/profiles/input.h"

#include "core/formats/ignoring.h"
#include "core/formats/profile_reader.h"
#include "core/graph/sums.h"
#include "report/profiles/saved_graph.h"
#include "report/symbols/object_symbols.h"
#include "report/symbols/tail_calls.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

const char *input_read(const char *bytes, size_t length, Input *input)
{
    const char *problem = profile_read(bytes, length, &input->file);

    if (!problem) {
        object_symbols_take(&input->file);
        options_apply_to(&input->file.profile);
        profile_restore_tail_calls(&input->file);
        ignore_in_file(&input->file);
    }
    return problem;
}

static void refuse_to_overwrite(FILE *input)
{
    struct stat in;
    struct stat out;

    if (report_options.output_path && stat(report_options.output_path, &out) == 0 &&
        fstat(fileno(input), &in) == 0 && in.st_dev == out.st_dev && in.st_ino == out.st_ino)
        fail("%s is the profile itself; give the output another name", report_options.output_path);
}

/* A megabyte of gzip can hold a gigabyte of filler. Up to the graph's bytes a profile is text, and
 * none has half a piece of blank lines. */
static bool is_filler(const char *piece, size_t length)
{
    size_t blank = 0;

    if (g_strstr_len(piece, (gssize)length, "data "))
        return false;
    while (blank < length && is_space(piece[length - 1 - blank]))
        blank++;
    return blank > length / 2 || memchr(piece, '\0', length);
}

/* zlib passes on what is not compressed. This stops early at a foreign file, which may have no end.
 */
static GBytes *read_stream(FILE *file, const char *path)
{
    gzFile stream = gzdopen(dup(fileno(file)), "rb");
    GString *bytes = g_string_new(NULL);
    char piece[1 << 16];
    int error;

    for (int length; (length = gzread(stream, piece, sizeof piece)) > 0;) {
        g_string_append_len(bytes, piece, length);
        if (bytes->len > (size_t)length)
            continue;
        if (profile_check_start(piece, length))
            break;
        if (length == sizeof piece && is_filler(piece, length))
            fail("%s is damaged: it starts with filler in place of records.", path);
    }
    gzerror(stream, &error);
    if (error)
        fail("%s cannot be read: %s.", path,
             error == Z_ERRNO ? g_strerror(errno) : "it is compressed, and damaged or cut off");
    gzclose(stream);
    return g_string_free_to_bytes(bytes);
}

/* A large graph that is mapped costs nothing until it is asked about. */
static GBytes *read_file(FILE *file, const char *path)
{
    g_autoptr(GMappedFile) mapped =
        file == stdin ? NULL : g_mapped_file_new_from_fd(fileno(file), false, NULL);
    size_t length = mapped ? g_mapped_file_get_length(mapped) : 0;

    return length && !profile_check_start(g_mapped_file_get_contents(mapped), MIN(length, 1 << 16))
               ? g_mapped_file_get_bytes(mapped)
               : read_stream(file, path);
}

Input *input_load(const char *path)
{
    Input *input = NEW(Input);
    FILE *file = g_str_equal(path, "-") ? stdin : fopen(path, "rb");
    size_t length;

    if (!file)
        fail("cannot open %s: %s", path, g_strerror(errno));
    refuse_to_overwrite(file);
    GBytes *bytes = read_file(file, path);
    if (file != stdin)
        fclose(file);

    input->name = path;
    const char *start = g_bytes_get_data(bytes, &length);
    const char *problem = input_read(start, length, input);
    if (problem)
        fail("%s %s.", path, problem);
    return input;
}

Input *input_load_moment(const char *name)
{
    const char *at = strrchr(name, '@');
    ULong number;

    if (!at || g_file_test(name, G_FILE_TEST_EXISTS) || !text_to_number(at + 1, G_MAXUINT, &number))
        return input_load(name);
    Input *input = input_load(text_intern_part(name, at - name));
    Profile *profile = &input->file.profile;
    if (number >= array_size(profile->snapshots))
        fail("%s has the snapshots 0 to %zu", input->name, array_size(profile->snapshots) - 1);
    const Snapshot *snapshot = ARRAY_AT(Snapshot, profile->snapshots, number);
    if (snapshot->kind == SNAPSHOT_TOTALS)
        fail("%s has only totals, since the run had no --profile-file", name);
    if (input_measure(input, MEASURE_LIVE) != MEASURE_LIVE)
        fail("a snapshot has only the 'live' measure");
    profile->measures[MEASURE_LIVE] = usage_unpack(snapshot->usage);
    input->is_at_snapshot = true;
    input->name = name;
    return input;
}

/* The index after the last measure stands for lost_through. */
static Array **usage_in(Input *input, unsigned index)
{
    Profile *profile = &input->file.profile;

    return index < MEASURES ? &profile->measures[index] : &profile->lost_through;
}

/* A measure that any part lacks is left out. */
static void sum_measures(Input *sum)
{
    for (unsigned index = 0; index <= MEASURES; index++) {
        Array *usage = NEW_ARRAY(Share);

        for (size_t i = 0; usage && i < array_size(sum->parts); i++) {
            const Array *part = *usage_in(*ARRAY_AT(Input *, sum->parts, i), index);

            if (part)
                array_add_many(usage, part->elements, part->count);
            else
                g_clear_pointer(&usage, array_delete);
        }
        array_delete(*usage_in(sum, index));
        *usage_in(sum, index) = usage;
    }
}

Input *input_load_sum(char *const *names, unsigned count, Input *(*load)(const char *name))
{
    Input *first = load(names[0]);

    if (count == 1)
        return first;
    Input *sum = NEW(Input);
    Profile *profile = &sum->file.profile;
    *sum =
        (Input){text_format("%s and %u other file%s", first->name, count - 1, plural(count - 1)),
                .file.profile = {first->file.profile.run, .objects = first->file.profile.objects},
                .parts = NEW_ARRAY(Input *)};
    profile->run.command = text_format("%u runs, the first of %s", count, profile->run.command);
    for (unsigned i = 0; i < count; i++) {
        Input *part = i ? load(names[i]) : first;

        if (part->file.profile.run.counts_pages != profile->run.counts_pages)
            fail("only one of %s and %s counts pages, so they cannot be summed", first->name,
                 part->name);
        sum->is_at_snapshot |= part->is_at_snapshot;
        array_add(sum->parts, &part);
    }
    profile->objects.end = all_objects.count;
    sum_measures(sum);
    return sum;
}

const Graph *input_graph(Input *input)
{
    const char *failure = input->file.profile.walk.failure;

    if (input->file.chains)
        fail("%s is from an earlier leakwalk, which saved chains and no graph. Only 'why FILE' can "
             "be asked of it; for more, run the program again.",
             input->name);
    if (!input->file.graph_data && failure)
        fail("%s has no graph, because %s.", input->name, failure);
    if (!input->file.graph_data)
        fail("%s has no chains. They need a run with its leak check on, or with --why.",
             input->name);
    const char *problem =
        input->graph ? NULL : saved_graph_read(&input->file, &input->arena, &input->graph);
    if (problem)
        fail("%s %s.", input->name, problem);
    return input->graph;
}

const Array *input_chains(const Input *input)
{
    for (size_t i = 0; i < array_size(input->file.chains); i++) {
        ChainRoot *word = &ARRAY_AT(Chain, input->file.chains, i)->root;

        if (word->root.object && !word->variable)
            word->variable = object_symbols_variable(word->root.object, word->root.address);
    }
    return input->file.chains;
}

void input_drop_graph(Input *input)
{
    arena_clear(&input->arena);
    input->graph = NULL;
}

/* The recursion is one level deep. */
void input_add_leak_kinds(Input *input)
{
    Profile *profile = &input->file.profile;

    for (size_t i = 0; i < array_size(input->parts); i++) {
        input_add_leak_kinds(*ARRAY_AT(Input *, input->parts, i));
        input_drop_graph(*ARRAY_AT(Input *, input->parts, i));
    }
    if (input->parts)
        sum_measures(input);
    else if (input->file.graph_data && !profile->walk.failure &&
             !profile->measures[MEASURE_FIRST_KIND])
        graph_add_leak_kinds(input_graph(input), profile);
}

Measure input_measure(Input *input, Measure usual)
{
    Measure measure = report_options.measure == NOT_GIVEN ? usual : (Measure)report_options.measure;
    const Profile *profile = &input->file.profile;

    if (measure_needs_walk(measure))
        input_add_leak_kinds(input);
    if (profile->measures[measure])
        return measure;
    if (measure_needs_walk(measure) && profile->walk.failure)
        fail("%s has no '%s' measure. That needs a walk of the heap, which failed because %s.",
             input->name, measure_names(measure).name, profile->walk.failure);
    fail("%s has no '%s' measure. That needs a run with %s.", input->name,
         measure_names(measure).name,
         measure_needs_walk(measure) ? "its leak check on"
         : measure == MEASURE_FREED  ? "--xtree-memory=full"
         : measure == MEASURE_PINNED ? "its own allocator, as with --heaps=libc"
                                     : "a leakwalk that counts it");
}
