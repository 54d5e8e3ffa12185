#include "record/generated/perf_map.h"

#include "core/base/range_map.h"
#include "core/blame/symbols.h"
#include "core/saving/file_reading.h"
#include "record/generated/map_lines.h"
#include "record/generated/map_names.h"

enum { CODE_BYTES = 64, TAIL_BYTES = 64, MOST_RANGES = 1 << 21 };

/* A map can have millions of names, of which few are needed, so they stay in the file. */
typedef struct {
    MappedRange range;
    ULong name_offset;
    unsigned name_length;
} Function;

/* The calls that one instruction has made. */
typedef struct {
    TreeNode node; /* Keyed by address. */
    Array *calls;  /* Of Call *. */
    const NamedCode *name;
    unsigned edition;         /* Of the map that gave that. */
    uint8_t code[CODE_BYTES]; /* Around it, when it first called. */
    bool has_code;
} Caller;

struct PerfMapHost perf_map_host;

static size_t read_file(ULong offset, char *bytes, size_t count);
static void take_line(const MapLine *line);

static struct {
    int file; /* While it is being read. */
    MapReader reader;
    char tail[TAIL_BYTES]; /* The last that was read. */
    unsigned edition;      /* How often it has been written afresh. */
    AddressMap functions;
    Tree callers;
} map = {.reader = {.read = read_file, .visit = take_line},
         .functions.record_size = sizeof(Function)};

static size_t read_file(ULong offset, char *bytes, size_t count)
{
    return host_read_at(map.file, offset, bytes, &count) ? 0 : count;
}

static const NamedCode *name_of(const Function *function)
{
    static char name[MAP_LONGEST_LINE + 1];

    name[read_file(function->name_offset, name, function->name_length)] = '\0';
    return *name ? map_name_parse(name) : NULL;
}

static bool read_code(const Caller *caller, uint8_t *code)
{
    return perf_map_host.read_code(caller->node.key - CODE_BYTES / 2, code, CODE_BYTES);
}

/* A runtime patches the targets of calls, so most of it has to be the same. */
static bool code_has_changed(const Caller *caller)
{
    uint8_t code[CODE_BYTES];
    unsigned changed = 0;

    if (!caller->has_code || !read_code(caller, code))
        return false;
    for (unsigned i = 0; i < CODE_BYTES; i++)
        changed += code[i] != caller->code[i];
    return changed > CODE_BYTES / 3;
}

static void rename_calls(Caller *caller, const NamedCode *name)
{
    caller->name = name;
    caller->edition = map.edition;
    for (size_t i = 0; i < array_size(caller->calls); i++) {
        Call *call = *ARRAY_AT(Call *, caller->calls, i);

        call->named = name;
        symbols_forget_call(call);
    }
}

static void retire_calls(Caller *caller)
{
    for (size_t i = 0; i < array_size(caller->calls); i++)
        perf_map_host.retire(*ARRAY_AT(Call *, caller->calls, i));
    tree_remove(&map.callers, &caller->node);
    array_delete(caller->calls);
    platform_release(caller);
}

static void take_line(const MapLine *line)
{
    Function function = {.name_offset = line->name_offset, line->name_length};
    Caller *caller = tree_at_or_above(&map.callers, line->first);

    range_remove(&map.functions, line->first, line->last, NULL, NULL);
    if (tree_count_all_nodes() < MOST_RANGES)
        range_add(&map.functions, line->first, line->last, &function);

    const NamedCode *name = caller && caller->node.key <= line->last ? name_of(&function) : NULL;

    while (caller && caller->node.key <= line->last) {
        Caller *next = tree_at_or_above(&map.callers, caller->node.key + 1);

        if (name != caller->name &&
            ((caller->name && caller->edition == map.edition) || code_has_changed(caller)))
            retire_calls(caller);
        else
            rename_calls(caller, name);
        caller = next;
    }
}

static bool read_tail(char tail[TAIL_BYTES])
{
    size_t count = MIN(map.reader.offset, TAIL_BYTES);

    memset(tail, 0, TAIL_BYTES);
    return file_read_whole(map.file, map.reader.offset - count, tail, count);
}

/* False if there is none. What was read of an earlier edition is dropped. */
static bool open_map(ULong *size)
{
    char tail[TAIL_BYTES];

    if (!perf_map_host.open || (map.file = perf_map_host.open(size)) < 0)
        return false;
    if (!read_tail(tail) || memcmp(tail, map.tail, TAIL_BYTES) != 0) {
        range_remove(&map.functions, 0, ~(Addr)0, NULL, NULL);
        map.reader.offset = map.reader.is_in_long_line = 0;
        map.edition++;
        read_tail(map.tail);
    }
    return true;
}

void perf_map_read(ULong bytes)
{
    ULong size;

    if (!open_map(&size))
        return;
    map_lines_read(&map.reader, MIN(bytes, size));
    read_tail(map.tail);
    host_close(map.file);
}

static const NamedCode *name_at(Addr address)
{
    ULong size;

    if (!range_from(&map.functions, address) || !open_map(&size))
        return NULL;

    const Function *function = range_from(&map.functions, address);
    const NamedCode *name = function && function->range.first <= address ? name_of(function) : NULL;

    host_close(map.file);
    return name;
}

void perf_map_take_call(Call *call)
{
    if (!perf_map_host.open)
        return;
    if (perf_map_host.is_in_step && !perf_map_has_calls())
        perf_map_read(PERF_MAP_ALL);

    Caller *caller = tree_at_or_above(&map.callers, call->address);

    if (!caller || caller->node.key != call->address) {
        caller = NEW(Caller);
        *caller =
            (Caller){{.key = call->address}, NEW_ARRAY(Call *), .name = name_at(call->address)};
        caller->edition = map.edition;
        caller->has_code = read_code(caller, caller->code);
        tree_add(&map.callers, &caller->node);
    }
    call->named = caller->name;
    array_add(caller->calls, &call);
}

bool perf_map_has_calls(void)
{
    return map.callers.top != NULL;
}

ULong perf_map_size(void)
{
    ULong size = 0;

    if (open_map(&size))
        host_close(map.file);
    return size;
}
