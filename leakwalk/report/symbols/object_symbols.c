#include "report/symbols/object_symbols.h"

#include "core/blame/labels.h"
#include "core/blame/libraries.h"
#include "core/model/symbol_names.h"
#include "report/symbols/complaints.h"
#include "report/symbols/debug_files.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

/* Objects that are one build of one file share it. */
typedef struct {
    HashNode node; /* Keyed by the path and the identity. */
    const char *path;
    ObjectIdentity identity;
    GHashTable *recorded; /* Frames, by offset. */
    bool has_recorded_lines;
    GHashTable *without_line; /* Offsets. */

    bool was_sought;
    DebugFile file;
    SymbolTable symbols;
    SourceLines *lines;
} DebugInfo;

static HashTable all_info;
static Table is_of_native_run; /* Of bool, by object. */

static DebugInfo *info_of(const CodeObject *object)
{
    return object->host;
}

static bool can_be_recognised(const ObjectIdentity *identity)
{
    return identity->build_id || identity->debug_link || identity->text_checksum;
}

static DebugInfo *info_for(const CodeObject *object)
{
    const ObjectIdentity *identity = &object->identity;
    const char *key = text_format("%s %s %x %x %u", object->path, identity->build_id ?: "",
                                  identity->debug_link_crc, identity->text_checksum,
                                  can_be_recognised(identity) ? 0 : object->id);
    DebugInfo *info = HASH_NODE(DebugInfo, all_info, (uintptr_t)key);

    if (!info->path) {
        info->path = object->path;
        info->identity = *identity;
        info->recorded = g_hash_table_new(NULL, NULL);
        info->without_line = g_hash_table_new(NULL, NULL);
    }
    return info;
}

void object_symbols_take(const ProfileFile *file)
{
    for (unsigned id = file->profile.objects.first; id < file->profile.objects.end; id++) {
        object_by_id(id)->host = info_for(object_by_id(id));
        *TABLE_REACH(bool, is_of_native_run, id) = file->profile.run.is_native;
    }
    for (size_t i = 0; i < array_size(file->places); i++) {
        const NamedPlace *place = ARRAY_AT(NamedPlace, file->places, i);

        g_hash_table_insert(info_of(place->object)->recorded,
                            (void *)(place->address - place->object->bias), place->frames);
    }
}

static DebugInfo *with_debug_file(const CodeObject *object)
{
    DebugInfo *info = info_of(object);

    if (!info->was_sought) {
        info->was_sought = true;
        if (can_be_recognised(&info->identity) && !object->is_replacement)
            info->file = debug_file_find(info->path, &info->identity);
        info->symbols = symbol_table_read(info->file.elf, info->file.mini);
        info->lines = info->file.dwarf ? source_lines_index(info->file.dwarf) : NULL;
        info->has_recorded_lines |= object->is_replacement; /* Its frames are never shown. */
    }
    return info;
}

const char *platform_demangle(const char *name)
{
    char *demangled =
        is_mangled_name(name) ? cplus_demangle(name, DMGL_ANSI | DMGL_PARAMS | DMGL_AUTO) : NULL;

    name = text_intern(demangled ?: name);
    free(demangled);
    return name;
}

/* Whether the run's frames, which have a line, are to be kept in place of a debug file's. */
static bool run_is_as_good(const DebugInfo *info, const Array *recorded, const Array *found)
{
    bool is_same = array_size(recorded) == array_size(found);

    if (!ARRAY_AT(SourceFrame, found, 0)->file || info->file.lacks_shared_part)
        return true;
    for (size_t i = 0; i < MIN(array_size(recorded), array_size(found)); i++) {
        const SourceFrame *ran = ARRAY_AT(SourceFrame, recorded, i);
        const SourceFrame *read = ARRAY_AT(SourceFrame, found, i);

        /* A checksum of the code also fits a later build whose lines have moved. */
        if (!info->identity.build_id && ran->line && ran->line != read->line)
            return true;
        is_same &= ran->function == read->function && ran->file == read->file;
        is_same &= ran->line == read->line;
    }
    return is_same; /* Valgrind spells folders in its own way, and all outputs should agree. */
}

static Array *find_frames(const CodeObject *object, Addr offset)
{
    DebugInfo *info = with_debug_file(object);
    Array *recorded = g_hash_table_lookup(info->recorded, (void *)offset);
    const SourceFrame *caller = array_last(recorded);
    bool has_lines = info->lines && !g_hash_table_contains(info->without_line, (void *)offset);
    Array *frames = has_lines ? source_lines_frames(info->lines, offset)
                    : caller  ? array_copy(recorded)
                              : unknown_frames();
    SourceFrame *outermost = array_last(frames);
    const Range *symbol = ranges_find(info->symbols.functions, offset);
    bool run_had_line = caller && caller->file;

    /* Where the run had a line it had the symbols too, and its choice among aliases stands. */
    outermost->function = caller && caller->function ? platform_demangle(caller->function) : NULL;
    if (symbol && !(run_had_line && caller->function))
        outermost->function = platform_demangle(symbol_name(symbol));
    info->has_recorded_lines |= run_had_line;
    if (run_had_line && run_is_as_good(info, recorded, frames)) {
        array_delete(frames);
        return array_copy(recorded);
    }
    return frames;
}

Array *platform_frames_at(const CodeObject *object, Addr address)
{
    Array *frames = object ? find_frames(object, address - object->bias) : unknown_frames();

    for (guint i = 0; i < frames->count; i++)
        ARRAY_AT(SourceFrame, frames, i)->shown_file = ARRAY_AT(SourceFrame, frames, i)->file;
    return frames;
}

void platform_each_function(const CodeObject *object, FunctionVisitor visit, void *data)
{
    const Array *functions = info_of(object)->symbols.functions;

    for (size_t i = 0; i < array_size(functions); i++) {
        const Range *symbol = ARRAY_AT(Range, functions, i);

        if (!visit(symbol_name(symbol), symbol->start + object->bias, data))
            return;
    }
}

const Range *object_symbols_function(const CodeObject *object, Addr address)
{
    return ranges_find(with_debug_file(object)->symbols.functions, address - object->bias);
}

const Range *object_symbols_function_named(const CodeObject *object, const char *name)
{
    const Array *functions = with_debug_file(object)->symbols.functions;

    for (size_t i = 0; i < array_size(functions); i++) {
        if (symbols_are_one_function(name, symbol_name(ARRAY_AT(Range, functions, i))))
            return ARRAY_AT(Range, functions, i);
    }
    return NULL;
}

/* A recorder that could not demangle has left the linker's name as the function's. */
const char *object_symbols_caller(const Call *call)
{
    if (!call->object)
        return NULL;
    const Range *symbol = object_symbols_function(call->object, call->address);
    const SourceFrame *recorded = array_last(g_hash_table_lookup(
        info_of(call->object)->recorded, (void *)(call->address - call->object->bias)));

    return symbol ? text_intern(symbol_name(symbol)) : recorded ? recorded->function : NULL;
}

Array *object_symbols_call_sites(const CodeObject *object, Addr address)
{
    SourceLines *lines = with_debug_file(object)->lines;
    Array *sites = lines ? source_lines_call_sites(lines, address - object->bias) : NULL;

    for (size_t i = 0; i < array_size(sites); i++)
        ARRAY_AT(CallSite, sites, i)->address += object->bias;
    return sites;
}

bool object_symbols_call_is_inferred(const Call *call)
{
    return call->object && *TABLE_REACH(bool, is_of_native_run, call->object->id);
}

/* No call or jump is looked up by a function's first byte. */
Addr object_symbols_without_line(const CodeObject *object, const Range *function)
{
    g_hash_table_add(info_of(object)->without_line, (void *)(Addr)function->start);
    return object->bias + function->start;
}

Dwarf *object_symbols_dwarf(const CodeObject *object)
{
    return with_debug_file(object)->file.dwarf;
}

const Range *object_symbols_variable_symbol(const CodeObject *object, Addr address)
{
    return ranges_find(with_debug_file(object)->symbols.variables, address - object->bias);
}

const char *object_symbols_variable(const CodeObject *object, Addr address)
{
    Addr offset = address - object->bias;
    const Range *symbol = object_symbols_variable_symbol(object, address);

    return symbol ? label_global(symbol_name(symbol), offset - symbol->start) : NULL;
}

static const char *identity_in_words(const ObjectIdentity *identity)
{
    if (identity->build_id)
        return text_format("build id %s", identity->build_id);
    if (identity->debug_link)
        return text_format("debuglink %s", identity->debug_link);
    return identity->text_checksum ? "no build id" : "nothing to recognise one by";
}

static void explain_missing(const DebugInfo *info)
{
    debug_file_explain(&info->file);
    complain(text_format("no debug file for %s (%s)%s", info->path,
                         identity_in_words(&info->identity),
                         info->file.elf ? "; its symbol table gives functions, but no lines" : ""));
}

/* The user's own file is the one to name. */
void object_symbols_report_missing(bool is_verbose)
{
    const char *named = NULL;
    unsigned count = 0;

    for (unsigned number = 0; number < all_info.count; number++) {
        const DebugInfo *info = HASH_AT(DebugInfo, all_info, number);

        if (!info->was_sought || info->file.dwarf || info->has_recorded_lines)
            continue;
        count++;
        if (!named || frame_is_installed(&(SourceFrame){.object = &(CodeObject){.path = named}}))
            named = info->path;
        if (is_verbose)
            explain_missing(info);
    }
    if (count && !is_verbose)
        complain(text_format(
            "no debug file for %s%s; -v says more", named,
            count == 1 ? "" : text_format(" and %u other file%s", count - 1, plural(count - 1))));
}
