#include "report/profiles/input.h"

#include "core/formats/profile_reader.h"
#include "report/symbols/object_symbols.h"
#include "report/symbols/tail_calls.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

const char *input_read(const char *bytes, size_t length, Input *input)
{
    const char *problem = profile_read(bytes, length, &input->file);

    if (!problem) {
        object_symbols_take(&input->file);
        profile_restore_tail_calls(&input->file.profile);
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

/* Stops early at a foreign file, which may have no end. */
static GBytes *read_stream(FILE *file)
{
    GString *bytes = g_string_new(NULL);
    char piece[1 << 16];

    for (size_t length; (length = fread(piece, 1, sizeof piece, file)) > 0;) {
        g_string_append_len(bytes, piece, (gssize)length);
        if (bytes->len == length && profile_check_start(piece, length))
            break;
    }
    return g_string_free_to_bytes(bytes);
}

Input input_load(const char *path)
{
    Input input = {.name = path};
    FILE *file = g_str_equal(path, "-") ? stdin : fopen(path, "rb");
    size_t length;

    if (!file)
        fail("cannot open %s: %s", path, g_strerror(errno));
    refuse_to_overwrite(file);
    g_autoptr(GBytes) bytes = read_stream(file);
    if (ferror(file))
        fail("%s cannot be read: %s.", path, g_strerror(errno));
    if (file != stdin)
        fclose(file);

    const char *start = g_bytes_get_data(bytes, &length);
    const char *problem = input_read(start, length, &input);
    if (problem)
        fail("%s %s.", path, problem);
    return input;
}

Input input_load_moment(const char *name)
{
    const char *at = strrchr(name, '@');
    ULong number;

    if (!at || g_file_test(name, G_FILE_TEST_EXISTS) || !text_to_number(at + 1, G_MAXUINT, &number))
        return input_load(name);
    Input input = input_load(text_intern_part(name, at - name));
    Profile *profile = &input.file.profile;
    if (number >= array_size(profile->snapshots))
        fail("%s has the snapshots 0 to %zu", input.name, array_size(profile->snapshots) - 1);
    const Snapshot *snapshot = ARRAY_AT(Snapshot, profile->snapshots, number);
    if (snapshot->kind == SNAPSHOT_TOTALS)
        fail("%s has only totals, since the run had no --profile-file", name);
    if (input_measure(&input, MEASURE_LIVE) != MEASURE_LIVE)
        fail("a snapshot has only the 'live' measure");
    profile->measures[MEASURE_LIVE] = usage_unpack(snapshot->usage);
    input.is_at_snapshot = true;
    input.name = name;
    return input;
}

Measure input_measure(const Input *input, Measure usual)
{
    Measure measure = report_options.measure == NOT_GIVEN ? usual : (Measure)report_options.measure;

    if (!input->file.profile.measures[measure])
        fail("%s has no '%s' measure. That needs a run with %s.", input->name,
             measure_names(measure).name,
             measure == MEASURE_FREED ? "--xtree-memory=full" : "its leak check on");
    return measure;
}
