/* pprof's format: a Profile message of its profile.proto, in gzip. The message's repeated fields
 * may come in any order, so each string, function and location is written when it is first needed.
 */
#include "blame/labels.h"
#include "blame/view.h"
#include "report/commands/commands.h"

/* Field numbers. */
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, DEFAULT_SAMPLE_TYPE = 14 };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE };
enum { LOCATION_LINE = 4 };

typedef struct {
    GString *message;
    GHashTable *strings, *functions, *locations; /* Each gives an id. */
} Writer;

static void put_varint(GString *message, guint64 value)
{
    for (; value > 0x7f; value >>= 7)
        g_string_append_c(message, (char)(value | 0x80));
    g_string_append_c(message, (char)value);
}

static void put_number(GString *message, UInt field, guint64 value)
{
    put_varint(message, field << 3);
    put_varint(message, value);
}

/* Takes `part`. */
static void put_part(GString *message, UInt field, GString *part)
{
    put_varint(message, field << 3 | 2);
    put_varint(message, part->len);
    g_string_append_len(message, part->str, (gssize)part->len);
    g_string_free(part, True);
}

/* A message whose fields 1, 2, 3 and so on hold these numbers. */
#define NUMBERS(...)                                                                               \
    numbers((const guint64[]){__VA_ARGS__},                                                        \
            sizeof((const guint64[]){__VA_ARGS__}) / sizeof(guint64))
static GString *numbers(const guint64 *values, UInt count)
{
    GString *message = g_string_new(NULL);

    for (UInt i = 0; i < count; i++)
        put_number(message, i + 1, values[i]);
    return message;
}

/* Ids count from 1. */
static Bool is_new(GHashTable *ids, const void *key, guint *id)
{
    *id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, key));
    if (*id)
        return False;
    *id = g_hash_table_size(ids) + 1;
    return g_hash_table_insert(ids, (void *)key, GUINT_TO_POINTER(*id));
}

static guint string_index(Writer *writer, const char *text)
{
    guint id;

    if (is_new(writer->strings, text_intern(text), &id)) {
        g_autofree char *valid = g_utf8_make_valid(text_escaped(text, ""), -1);

        put_part(writer->message, STRING, g_string_new(valid));
    }
    return id - 1;
}

/* With no linker's name beside it, pprof shows a name as it is. */
static guint function_id(Writer *writer, SourceFrame *frame)
{
    guint name = string_index(writer, label_function(frame));
    guint path = string_index(writer, frame->file ? label_path(frame) : "");
    guint id;

    if (is_new(writer->functions, text_format("%u %u", name, path), &id))
        put_part(writer->message, FUNCTION, NUMBERS(id, name, 0, path));
    return id;
}

/* A location is the frames of one address. Moves the view past them. */
static guint location_id(Writer *writer, View *view)
{
    SourceFrame *frame = view_frame(*view);
    GString *location = NULL;
    guint id;

    if (is_new(writer->locations, frame, &id))
        location = NUMBERS(id, frame->object ? frame->object->id + 1 : 0, frame->address);
    do {
        frame = view_frame(*view);
        if (location)
            put_part(location, LOCATION_LINE, NUMBERS(function_id(writer, frame), frame->line));
        *view = view_outer(*view);
    } while (frame->kind == SOURCE_INLINED && view_frame(*view));
    if (location)
        put_part(writer->message, LOCATION, location);
    return id;
}

/* Said to have functions, files, lines and inlined frames, so that pprof seeks no binary. It takes
 * the first mapping for the program. */
static void write_mappings(Writer *writer, Bool programs)
{
    for (UInt id = 0; id < all_objects.count; id++) {
        const CodeObject *object = TABLE_AT(CodeObject, all_objects, id);

        if ((strstr(text_file_name(object->path), ".so") == NULL) == programs)
            put_part(writer->message, MAPPING,
                     NUMBERS(id + 1, object->start, object->end, object->file_offset,
                             string_index(writer, object->path),
                             string_index(writer, object->identity.build_id ?: ""), True, True,
                             True, True));
    }
}

/* As Go names its own. */
static const char *type_name(UInt measure, const char *what)
{
    const char *name = measure == PROFILE_LIVE    ? "inuse"
                       : measure == PROFILE_TOTAL ? "alloc"
                                                  : measure_name(measure);

    return text_format("%s_%s", name, what);
}

static void write_sample(Writer *writer, ContextId context, const Long *values, UInt count)
{
    GString *sample = g_string_new(NULL);

    for (View view = view_for_files(context); view_frame(view);)
        put_number(sample, SAMPLE_LOCATION, location_id(writer, &view));
    for (UInt i = 0; i < count; i++)
        put_number(sample, SAMPLE_VALUE, values[i]);
    put_part(writer->message, SAMPLE, sample);
}

static void write_samples(Writer *writer, const Profile *profile)
{
    typedef struct {
        VgHashNode node; /* Keyed by context. */
        Long values[2 * REPORT_MEASURES];
    } Sample;
    VgHashTable *samples = VG_(HT_construct)("samples");
    UInt count = 0;

    for (UInt measure = 0; measure < REPORT_MEASURES; measure++) {
        const XArray *usage = profile->measures[measure];

        if (!usage)
            continue;
        guint objects = string_index(writer, type_name(measure, "objects"));
        guint space = string_index(writer, type_name(measure, "space"));
        put_part(writer->message, SAMPLE_TYPE, NUMBERS(objects, string_index(writer, "count")));
        put_part(writer->message, SAMPLE_TYPE, NUMBERS(space, string_index(writer, "bytes")));
        for (Word i = 0; i < array_size(usage); i++) {
            const Share *share = ARRAY_AT(Share, usage, i);
            Sample *sample = HASH_NODE(Sample, samples, share->context);

            sample->values[count] += share->blocks;
            sample->values[count + 1] += share->bytes;
        }
        count += 2;
    }
    VG_(HT_ResetIter)(samples);
    for (const Sample *sample; (sample = VG_(HT_Next)(samples));)
        write_sample(writer, sample->node.key, sample->values, count);
    VG_(HT_destruct)(samples, g_free);
}

int command_pprof(OutputFile *file, const Profile *profile)
{
    g_autoptr(GString) message = g_string_new(NULL);
    g_autoptr(GHashTable) strings = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) locations = g_hash_table_new(NULL, NULL);
    Writer writer = {message, strings, functions, locations};

    string_index(&writer, ""); /* The format wants it first. */
    write_mappings(&writer, True);
    write_mappings(&writer, False);
    write_samples(&writer, profile);
    put_number(message, DEFAULT_SAMPLE_TYPE,
               string_index(&writer, type_name(options_measure(profile, PROFILE_PEAK), "space")));
    output_gzip(file->bytes, message);
    return 0;
}
