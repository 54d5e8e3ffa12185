/* pprof's format: a Profile message of its profile.proto, in gzip. The message's repeated fields
 * may come in any order, so each string, function and location is written when it is first needed.
 */
#include "core/base/varint.h"
#include "core/blame/labels.h"
#include "core/blame/view.h"
#include "report/commands/commands.h"

/* Field numbers. */
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, DEFAULT_SAMPLE_TYPE = 14 };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE };
enum { LOCATION_LINE = 4 };

typedef struct {
    GString *message;
    HashTable strings, functions, locations, mappings; /* Each gives an id. */
} Writer;

static void put_varint(GString *message, guint64 value)
{
    uint8_t bytes[VARINT_MOST_BYTES];

    g_string_append_len(message, (const char *)bytes, varint_put(bytes, value) - bytes);
}

static void put_number(GString *message, unsigned field, guint64 value)
{
    put_varint(message, field << 3);
    put_varint(message, value);
}

/* Takes `part`. */
static void put_part(GString *message, unsigned field, GString *part)
{
    put_varint(message, field << 3 | 2);
    put_varint(message, part->len);
    g_string_append_len(message, part->str, (gssize)part->len);
    g_string_free(part, true);
}

/* A message whose fields 1, 2, 3 and so on hold these numbers. */
#define NUMBERS(...)                                                                               \
    numbers((const guint64[]){__VA_ARGS__},                                                        \
            sizeof((const guint64[]){__VA_ARGS__}) / sizeof(guint64))
static GString *numbers(const guint64 *values, unsigned count)
{
    GString *message = g_string_new(NULL);

    for (unsigned i = 0; i < count; i++)
        put_number(message, i + 1, values[i]);
    return message;
}

/* Ids count from 1. */
static bool is_new(HashTable *ids, const void *key, guint *id)
{
    bool is_added;

    *id = hash_number(ids, (uintptr_t)key, &is_added) + 1;
    return is_added;
}

static guint string_index(Writer *writer, const char *text)
{
    guint id;

    if (is_new(&writer->strings, text_intern(text), &id)) {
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

    if (is_new(&writer->functions, text_format("%u %u", name, path), &id))
        put_part(writer->message, FUNCTION, NUMBERS(id, name, 0, path));
    return id;
}

/* Parca wants the ids in order. Each mapping is said to have functions, files, lines and inlined
 * frames, so that pprof seeks no binary. */
static guint mapping_id(Writer *writer, const CodeObject *object)
{
    guint id = 0;

    if (object && is_new(&writer->mappings, object, &id))
        put_part(writer->message, MAPPING,
                 NUMBERS(id, object->start, object->end, object->file_offset,
                         string_index(writer, object->path),
                         string_index(writer, object->identity.build_id ?: ""), true, true, true,
                         true));
    return id;
}

/* A location is the frames of one address. Moves the view past them. */
static guint location_id(Writer *writer, View *view)
{
    SourceFrame *frame = view_frame(*view);
    GString *location = NULL;
    guint id;

    if (is_new(&writer->locations, frame, &id))
        location = NUMBERS(id, mapping_id(writer, frame->object), frame->address);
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

/* pprof takes the first mapping for the program. */
static void write_mappings(Writer *writer, bool programs)
{
    for (unsigned id = 0; id < all_objects.count; id++) {
        if ((strstr(text_file_name(object_by_id(id)->path), ".so") == NULL) == programs)
            mapping_id(writer, object_by_id(id));
    }
}

/* Pyroscope refuses a name with a hyphen. */
static const char *plain_name(Measure measure)
{
    g_autofree char *name = g_strdup(measure_names(measure).name);

    return text_intern(g_strdelimit(name, "-", '_'));
}

/* As Go names its own. */
static const char *type_name(unsigned measure, const char *what)
{
    const char *name = measure == MEASURE_LIVE    ? "inuse"
                       : measure == MEASURE_TOTAL ? "alloc"
                                                  : plain_name(measure);

    return text_format("%s_%s", name, what);
}

static bool has_bytes(Measure measure)
{
    return resource_names[measure_resource(measure)].has_bytes;
}

static const char *count_name(Measure measure)
{
    Resource resource = measure_resource(measure);

    if (resource == RESOURCE_HEAP)
        return type_name(measure, "objects");
    return has_bytes(measure) ? type_name(measure, "mappings") : plain_name(measure);
}

/* Gives how many it wrote: a count, and bytes if the measure has them. */
static unsigned write_sample_types(Writer *writer, Measure measure)
{
    guint items = string_index(writer, count_name(measure));

    put_part(writer->message, SAMPLE_TYPE, NUMBERS(items, string_index(writer, "count")));
    if (!has_bytes(measure))
        return 1;
    guint space = string_index(writer, type_name(measure, "space"));
    put_part(writer->message, SAMPLE_TYPE, NUMBERS(space, string_index(writer, "bytes")));
    return 2;
}

static void write_sample(Writer *writer, ContextId context, const Long *values, unsigned count)
{
    GString *sample = g_string_new(NULL);

    for (View view = view_for_files(context); view_frame(view);)
        put_number(sample, SAMPLE_LOCATION, location_id(writer, &view));
    for (unsigned i = 0; i < count; i++)
        put_number(sample, SAMPLE_VALUE, values[i]);
    put_part(writer->message, SAMPLE, sample);
}

static void write_samples(Writer *writer, const Profile *profile)
{
    typedef struct {
        HashNode node; /* Keyed by context. */
        Long values[2 * MEASURES];
    } Sample;
    HashTable samples = {0};
    unsigned count = 0;

    for (unsigned measure = 0; measure < MEASURES; measure++) {
        const Array *usage = profile->measures[measure];

        if (!usage)
            continue;
        unsigned types = write_sample_types(writer, measure);
        for (size_t i = 0; i < array_size(usage); i++) {
            const Share *share = ARRAY_AT(Share, usage, i);
            Sample *sample = HASH_NODE(Sample, samples, share->context);

            sample->values[count] += share->blocks;
            if (has_bytes(measure))
                sample->values[count + 1] += share->bytes;
        }
        count += types;
    }
    for (unsigned i = 0; i < samples.count; i++)
        write_sample(writer, samples.nodes[i]->key, HASH_AT(Sample, samples, i)->values, count);
    hash_destroy(&samples);
}

int command_pprof(Output *out, const Request *request)
{
    const Profile *profile = &request->input->file.profile;
    g_autoptr(GString) message = g_string_new(NULL);
    Writer writer = {.message = message};

    input_add_leak_kinds(request->input);
    string_index(&writer, ""); /* The format wants it first. */
    write_mappings(&writer, true);
    write_mappings(&writer, false);
    write_samples(&writer, profile);
    Measure shown = input_measure(request->input, MEASURE_PEAK);
    put_number(
        message, DEFAULT_SAMPLE_TYPE,
        string_index(&writer, has_bytes(shown) ? type_name(shown, "space") : count_name(shown)));
    output_gzip(out, message->str, message->len);
    hash_destroy(&writer.strings);
    hash_destroy(&writer.functions);
    hash_destroy(&writer.locations);
    hash_destroy(&writer.mappings);
    return 0;
}
