#include "native/observer/reading/journal_reader.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "core/base/text.h"
#include "core/model/pools.h"
#include "core/options/options.h"
#include "native/library/unwind/unwind.h"
#include "native/observer/reading/amounts.h"
#include "native/observer/reading/counters_file.h"
#include "native/observer/reading/objects.h"
#include "native/shared/journal_records.h"
#include "native/shared/target.h"
#include "record/generated/perf_map.h"
#include "record/heap/mappings.h"
#include "record/heap/recording.h"
#include "record/process/process.h"
#include "record/python/stacks.h"
#include "record/python/warnings.h"
#include "record/resources/mapped.h"
#include "record/resources/open_descriptors.h"
#include "record/resources/unjoined.h"
#include "record/stacks/call_index.h"

AddressMap thread_stacks = {.record_size = sizeof(ThreadStack)};
ThreadStack first_stack;

typedef struct {
    ULong fields[JOURNAL_MOST_FIELDS];
    const char *bytes;
    size_t size;
} Record;

typedef struct {
    HashNode node; /* Keyed by its return address. */
    const CodeObject *object;
    Call *call;
} KnownCall;

typedef struct {
    ContextId context;
    unsigned depth;
} Node;

static struct {
    ULong position, chunk;    /* Offsets. */
    Array *objects;           /* Of CodeObject *, from number 1. */
    Table nodes;              /* Of Node, from NODE_FIRST_CALL. */
    Table script_lines;       /* The ids of their calls, from number 1. */
    Table interpreters_sites; /* Of bool, by our number. */
    HashTable calls;
    unsigned commands;
} reader = {COUNTERS_HEADER_BYTES, .chunk = COUNTERS_HEADER_BYTES};

static bool is_address(ULong number)
{
    return counters_file.word_bytes == 4 ? number <= UINT32_MAX : number >> 60 == 0;
}

static bool is_range(ULong start, ULong length)
{
    return is_address(start) && is_address(length) && length &&
           is_address(start + ROUND_UP(length, process_page_bytes()) - 1) &&
           ROUND_UP(length, process_page_bytes());
}

static size_t in_pages(ULong length)
{
    return ROUND_UP(length, process_page_bytes());
}

static Node node_at(ULong number)
{
    if (number == NODE_WHOLE || number == NODE_CUT)
        return (Node){.context = number == NODE_WHOLE ? CONTEXT_ROOT : CONTEXT_CUT};
    number -= NODE_FIRST_CALL;
    return number < reader.nodes.count ? *TABLE_AT(Node, reader.nodes, number) : (Node){0};
}

/* CONTEXT_UNKNOWN if there is no such node. */
static ContextId context_of(ULong node)
{
    return node_at(node).context;
}

static CodeObject *object_of(ULong number)
{
    return number && number <= array_size(reader.objects)
               ? *ARRAY_AT(CodeObject *, reader.objects, number - 1)
               : NULL;
}

static const char *text_of(const char *bytes, size_t size)
{
    return text_intern_part(bytes, strnlen(bytes, size));
}

/* It comes as the counting begins, and once the arguments are known. */
static bool take_command(const Record *record)
{
    if (record->size && reader.commands++ < 2)
        recording.run.command = text_of(record->bytes, record->size);
    return true;
}

static bool take_object(const Record *record)
{
    enum { MOST_OBJECTS = 1 << 13 };
    const ULong *field = record->fields;
    size_t id_size = MIN(field[6], record->size);
    Loading loading = {field[0],
                       field[1],
                       field[2],
                       field[3],
                       field[4],
                       field[5],
                       id_size ? text_hexadecimal((const uint8_t *)record->bytes, id_size) : NULL,
                       text_of(record->bytes + id_size, record->size - id_size)};

    if (array_size(reader.objects) == MOST_OBJECTS || field[1] >= field[2] ||
        !is_address(field[2]) || !is_address(field[3]) || field[4] >= field[5] ||
        !is_address(field[5]) || field[0] > field[1])
        return false;
    reader.objects = reader.objects ?: NEW_ARRAY(CodeObject *);
    array_add(reader.objects, &(CodeObject *){objects_add(&loading)});
    return true;
}

static bool take_object_loaded(const Record *record)
{
    CodeObject *object = object_of(record->fields[0]);

    if (object)
        object->unloaded = !record->fields[1];
    return object != NULL;
}

static bool calls_differ(const void *wanted, const void *stored)
{
    return ((const KnownCall *)wanted)->object != ((const KnownCall *)stored)->object;
}

/* Beyond the limit, the library adds only stacks that are cut short. */
static bool may_add_node(Node parent)
{
    enum { MOST_CUT = 1 << 22 };

    return parent.context && parent.depth < UNWIND_MOST_CALLS &&
           reader.nodes.count <= 2ULL * options.most_contexts + MOST_CUT;
}

static void add_node(Node parent, const Call *call)
{
    TABLE_ADD(Node, reader.nodes,
              ((Node){context_add(parent.context, call->id), parent.depth + 1}));
}

static bool take_node(const Record *record)
{
    Node parent = node_at(record->fields[0]);
    Addr return_address = record->fields[1];
    Addr address = (return_address & ~THUMB_BIT) - 1;
    const CodeObject *object = object_of(record->fields[2]);

    if (!may_add_node(parent) || !is_address(record->fields[1]) || !is_address(address) ||
        (record->fields[2] && (!object || address < object->start || address >= object->end)))
        return false;

    KnownCall wanted = {{return_address}, object, NULL};
    KnownCall *known = HASH_NODE_LIKE(KnownCall, reader.calls, wanted, calls_differ);

    if (!known->call || known->call->retired) {
        known->call = call_add(
            (Call){.key.return_address = return_address, .address = address, .object = object});
        if (!object)
            perf_map_take_call(known->call);
    }
    add_node(parent, known->call);
    return true;
}

static bool take_perf_map(const Record *record)
{
    perf_map_read(record->fields[0]);
    return true;
}

static bool take_interpreter(const Record *record)
{
    CodeObject *object = object_of(record->fields[0]);

    if (!object || object->interpreter || record->fields[1] > UINT8_MAX)
        return false;
    object->interpreter = PYTHON_NAME;
    if (record->fields[2])
        pools_are_in_use = true;
    else
        python_warn_of_version(object->path, record->fields[1]);
    return true;
}

static bool take_script_line(const Record *record)
{
    size_t name_size = strnlen(record->bytes, record->size) + 1;

    if (name_size >= record->size || record->size > sizeof(PythonLine) ||
        record->bytes[record->size - 1] || record->fields[0] > INT32_MAX ||
        reader.script_lines.count == JOURNAL_MOST_SCRIPT_LINES)
        return false;

    const NamedCode *line =
        named_code(LANGUAGE_PYTHON, record->bytes, record->bytes + name_size, record->fields[0]);

    TABLE_ADD(unsigned, reader.script_lines, call_intern(call_key_of_line(line->number))->id);
    return true;
}

static bool take_script_node(const Record *record)
{
    Node parent = node_at(record->fields[0]);
    ULong line = record->fields[1] - 1;

    if (!may_add_node(parent) || line >= reader.script_lines.count)
        return false;
    add_node(parent, call_by_id(*TABLE_AT(unsigned, reader.script_lines, line)));
    return true;
}

static bool take_site(const Record *record)
{
#define ALLOCATOR_NAME(name) #name,
    static const char *const names[] = {EACH_ALLOCATOR(ALLOCATOR_NAME)};
    const ULong *field = record->fields;
    ContextId context = context_of(field[1]);

    if (field[0] >= NODE_FIRST_CALL + reader.nodes.count || !context || field[2] >= ALLOCATORS ||
        !amounts_add_site(field[0], context, (Addr)names[field[2]]))
        return false;
    /* A script's line has one site, whichever allocator it called first. */
    if (field[2] == ALLOCATOR_PyObject_Malloc ||
        (!context_is_root(context) && (context_call(context)->key.flags & CALL_NAMED)))
        *TABLE_REACH(bool, reader.interpreters_sites, amounts_site(field[0])) = true;
    return true;
}

bool journal_is_interpreters_site(SiteId site)
{
    return site < reader.interpreters_sites.count &&
           *TABLE_AT(bool, reader.interpreters_sites, site);
}

static bool take_amounts(RecordKind kind, const ULong *field)
{
    switch (kind) {
    case JOURNAL_SITE_CHUNK:
        return amounts_add_site_chunk(field[0]);
    case JOURNAL_THREAD_COUNTS:
        return amounts_add_thread(field[0]);
    case JOURNAL_LIVE:
        return amounts_note_live(field[0], (Long)field[1], (int)field[2]);
    default:
        amounts_note_sample((Moment){field[1], field[0]}, (Long)field[2], field[3], field[4]);
        return true;
    }
}

static void map(Addr start, size_t length, ContextId context, bool is_data, MappingTraits traits)
{
    mappings_add(start, in_pages(length), context, is_data);
    mapped_add(start, in_pages(length), context, traits);
}

static void unmap(Addr start, size_t length)
{
    mappings_remove(start, in_pages(length));
    mapped_remove(start, in_pages(length));
}

static bool take_mapping(RecordKind kind, const ULong *field)
{
    ContextId context = context_of(field[2]);

    if (!is_range(field[0], field[1]) ||
        ((kind == JOURNAL_MAP || kind == JOURNAL_REMAP) && !context))
        return false;
    if (kind == JOURNAL_MAP) {
        bool is_of_file = !(field[4] & MAP_ANONYMOUS);

        map(field[0], field[1], context, !is_of_file && (field[3] & PROT_WRITE),
            (MappingTraits){is_of_file, field[3] == PROT_NONE});
    } else if (kind == JOURNAL_REMAP) {
        const Mapping *old = mapping_at(field[3]);
        bool is_data = old && old->is_data;

        if (is_range(field[3], field[4]))
            unmap(field[3], field[4]);
        map(field[0], field[1], context, is_data, (MappingTraits){!is_data, false});
    } else if (kind == JOURNAL_UNMAP) {
        unmap(field[0], field[1]);
    } else {
        mapped_make_accessible(field[0], in_pages(field[1]));
    }
    return true;
}

static bool take_handle(RecordKind kind, const ULong *field)
{
    ContextId context = context_of(field[1]);

    if (!is_address(field[0]) || (kind <= JOURNAL_CLOSE && field[0] > INT32_MAX) ||
        ((kind == JOURNAL_OPEN || kind == JOURNAL_JOINABLE) && !context))
        return false;
    if (kind == JOURNAL_OPEN)
        descriptor_note_open((int)field[0], context);
    else if (kind == JOURNAL_CLOSE)
        descriptors_note_close(field[0], field[0]);
    else if (kind == JOURNAL_JOINABLE)
        unjoined_note_start(field[0], context);
    else if (kind == JOURNAL_CLAIMED)
        unjoined_note_claim(field[0]);
    else
        unjoined_note_end(field[0]);
    return true;
}

static bool take_stack(const Record *record)
{
    const ULong *field = record->fields;
    ThreadStack stack = {
        .frames_end = field[3], field[5], field[6], field[7], (int)field[0], (unsigned)field[1]};

    if (stack.serial == 1) {
        stack.frames_end = field[4];
        first_stack = stack;
    } else if (field[2]) {
        if (!is_address(field[4]) || field[2] >= field[3] || field[3] > field[4])
            return false;
        range_remove(&thread_stacks, field[2], field[4] - 1, NULL, NULL);
        range_add(&thread_stacks, field[2], field[4] - 1, &stack);
    }
    return true;
}

static const struct {
    unsigned fields;
    bool is_timed; /* By its last field. */
    bool (*take)(const Record *record);
    bool (*take_kind)(RecordKind kind, const ULong *fields);
} kinds[JOURNAL_KINDS] = {
    [JOURNAL_NEXT_CHUNK] = {.fields = 1},
    [JOURNAL_SITE_CHUNK] = {1, .take_kind = take_amounts},
    [JOURNAL_THREAD_COUNTS] = {1, .take_kind = take_amounts},
    [JOURNAL_COMMAND] = {0, .take = take_command},
    [JOURNAL_OBJECT] = {7, .take = take_object},
    [JOURNAL_OBJECT_LOADED] = {2, .take = take_object_loaded},
    [JOURNAL_NODE] = {3, .take = take_node},
    [JOURNAL_SITE] = {3, .take = take_site},
    [JOURNAL_PERF_MAP] = {1, .take = take_perf_map},
    [JOURNAL_INTERPRETER] = {3, .take = take_interpreter},
    [JOURNAL_SCRIPT_LINE] = {1, .take = take_script_line},
    [JOURNAL_SCRIPT_NODE] = {2, .take = take_script_node},
    [JOURNAL_LIVE] = {3, .take_kind = take_amounts},
    [JOURNAL_SAMPLE] = {5, .take_kind = take_amounts},
    [JOURNAL_OPEN] = {3, true, .take_kind = take_handle},
    [JOURNAL_CLOSE] = {2, true, .take_kind = take_handle},
    [JOURNAL_MAP] = {6, true, .take_kind = take_mapping},
    [JOURNAL_UNMAP] = {3, true, .take_kind = take_mapping},
    [JOURNAL_REMAP] = {6, true, .take_kind = take_mapping},
    [JOURNAL_ALLOW] = {3, true, .take_kind = take_mapping},
    [JOURNAL_JOINABLE] = {3, true, .take_kind = take_handle},
    [JOURNAL_CLAIMED] = {2, true, .take_kind = take_handle},
    [JOURNAL_ENDED] = {2, true, .take_kind = take_handle},
    [JOURNAL_STACK] = {8, .take = take_stack},
};

/* Chunks only ever follow one another, so the reading ends. */
static bool move_to_chunk(ULong offset)
{
    if (offset < reader.chunk + JOURNAL_CHUNK_BYTES || offset >> 62)
        return false;
    fallocate(counters_file.descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              (off_t)reader.chunk, JOURNAL_CHUNK_BYTES);
    reader.position = reader.chunk = offset;
    return true;
}

/* Takes the record at the reader's position, and moves past it. */
static bool take_record(const char *bytes, size_t left)
{
    RecordHeading heading;
    Record record = {0};

    if (left < sizeof heading)
        return false;
    memcpy(&heading, bytes, sizeof heading);
    if (!heading.kind || heading.kind >= JOURNAL_KINDS)
        return false;

    typeof(*kinds) *kind = &kinds[heading.kind];
    size_t fixed = sizeof heading + kind->fields * sizeof(ULong);

    if (heading.size < fixed || heading.size > left || ROUND_UP(heading.size, 8) > left)
        return false;
    memcpy(record.fields, bytes + sizeof heading, fixed - sizeof heading);
    record.bytes = bytes + fixed;
    record.size = heading.size - fixed;
    if (heading.kind == JOURNAL_NEXT_CHUNK)
        return move_to_chunk(record.fields[0]);
    reader.position += ROUND_UP(heading.size, 8);
    if (kind->is_timed)
        amounts_tick(record.fields[kind->fields - 1]);
    return kind->take ? kind->take(&record) : kind->take_kind(heading.kind, record.fields);
}

/* The journal costs the process nothing once it is read, so all that we keep of it has a limit. */
static void take_new_records(void)
{
    enum { MOST_KEPT = 1 << 23, MOST_CHUNKS = 2 * (JOURNAL_MOST_UNREAD / JOURNAL_CHUNK_BYTES) };
    static char bytes[JOURNAL_CHUNK_BYTES];
    ULong end = __atomic_load_n(&counters_file.header->journal_end, __ATOMIC_ACQUIRE);

    for (unsigned chunks = 0; reader.position < end && !counters_file.damage; chunks++) {
        ULong chunk = reader.chunk;
        ULong first = reader.position;
        size_t size = MIN(end, chunk + JOURNAL_CHUNK_BYTES) - first;
        bool is_sound = size && counters_read(first, bytes, size);

        while (is_sound && reader.chunk == chunk && reader.position - first < size)
            is_sound =
                take_record(bytes + (reader.position - first), size - (reader.position - first));
        if (!is_sound || chunks == MOST_CHUNKS)
            counters_note_damage("a record of their journal makes no sense");
        if (tree_count_all_nodes() > MOST_KEPT)
            counters_note_damage("they have too many mappings, descriptors or threads");
        __atomic_store_n(&counters_file.header->journal_read, reader.position, __ATOMIC_RELAXED);
    }
}

static bool has_stopped;

void journal_stop_reading(void)
{
    has_stopped = true;
}

/* The map is read only as far as it went before the journal was, so no call that is still to come
 * is older than a line that has been read. */
void journal_read(void)
{
    if (has_stopped)
        return;
    if (!perf_map_has_calls())
        take_new_records();
    if (!perf_map_has_calls())
        return;

    ULong map_size = perf_map_size();

    take_new_records();
    perf_map_read(map_size);
}
