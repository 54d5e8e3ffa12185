#include "report/symbols/object_symbols.h"

#include "base/text.h"
#include "output/chain.h"
#include "report/symbols/debug_files.h"
#include "stacks/symbol_names.h"

#include <libiberty/demangle.h>

struct DebugInfo {
    VgHashNode node; /* Keyed by the path and the identity. */
    const char *path;
    ObjectIdentity identity;
    GHashTable *recorded; /* Frames, by offset. */
    Bool has_recorded_lines;
    GHashTable *without_line; /* Offsets. */

    Bool was_sought;
    DebugFile file;
    SymbolTable symbols;
    SourceLines *lines;
};

static VgHashTable *all_info;

static Bool can_be_recognised(const ObjectIdentity *identity)
{
    return identity->build_id || identity->debug_link || identity->text_checksum;
}

const DebugInfo *object_symbols_for(const CodeObject *object)
{
    const ObjectIdentity *identity = &object->identity;
    const char *key = text_format("%s %s %x %x %u", object->path, identity->build_id ?: "",
                                  identity->debug_link_crc, identity->text_checksum,
                                  can_be_recognised(identity) ? 0 : object->id);
    DebugInfo *info = HASH_NODE(DebugInfo, all_info, (UWord)key);

    if (!info->path) {
        info->path = object->path;
        info->identity = *identity;
        info->recorded = g_hash_table_new(NULL, NULL);
        info->without_line = g_hash_table_new(NULL, NULL);
    }
    return info;
}

XArray *object_symbols_record(const CodeObject *object, Addr address)
{
    XArray *frames = NEW_ARRAY(SourceFrame);

    g_hash_table_insert(object->debug_info->recorded, (void *)(address - object->bias), frames);
    return frames;
}

static DebugInfo *with_debug_file(const CodeObject *object)
{
    DebugInfo *info = (DebugInfo *)object->debug_info;

    if (!info->was_sought) {
        info->was_sought = True;
        if (can_be_recognised(&info->identity) && !object->is_replacement)
            info->file = debug_file_find(info->path, &info->identity);
        info->symbols = symbol_table_read(info->file.elf);
        info->lines = info->file.dwarf ? source_lines_index(info->file.dwarf) : NULL;
        info->has_recorded_lines |= object->is_replacement; /* Its frames are never shown. */
    }
    return info;
}

const HChar *debug_info_demangle(const HChar *name)
{
    char *demangled = text_starts_with(name, "_Z") || text_starts_with(name, "_R")
                          ? cplus_demangle(name, DMGL_ANSI | DMGL_PARAMS | DMGL_AUTO)
                          : NULL;

    name = text_intern(demangled ?: name);
    free(demangled);
    return name;
}

static XArray *unknown_frames(void)
{
    return g_array_append_vals(NEW_ARRAY(SourceFrame), &(SourceFrame){0}, 1);
}

static XArray *find_frames(const CodeObject *object, Addr offset)
{
    XArray *recorded = g_hash_table_lookup(object->debug_info->recorded, (void *)offset);
    const SourceFrame *caller =
        array_size(recorded) ? ARRAY_AT(SourceFrame, recorded, recorded->len - 1) : NULL;

    if (caller && caller->file) {
        ((DebugInfo *)object->debug_info)->has_recorded_lines = True;
        return g_array_copy(recorded);
    }
    const DebugInfo *info = with_debug_file(object);
    Bool has_lines = info->lines && !g_hash_table_contains(info->without_line, (void *)offset);
    XArray *frames = has_lines ? source_lines_frames(info->lines, offset)
                     : caller  ? g_array_copy(recorded)
                               : unknown_frames();
    const Range *symbol = ranges_find(info->symbols.functions, offset);

    ARRAY_AT(SourceFrame, frames, frames->len - 1)->function =
        symbol   ? debug_info_demangle(symbol_name(symbol))
        : caller ? caller->function
                 : NULL;
    return frames;
}

XArray *debug_info_frames(const CodeObject *object, Addr address)
{
    XArray *frames = object ? find_frames(object, address - object->bias) : unknown_frames();

    for (guint i = 0; i < frames->len; i++)
        ARRAY_AT(SourceFrame, frames, i)->shown_file = ARRAY_AT(SourceFrame, frames, i)->file;
    return frames;
}

/* Only if its debug file is in use. Otherwise the run has done all that needs this. */
void debug_info_each_function(const CodeObject *object, FunctionVisitor visit, void *data)
{
    const GArray *functions = object->debug_info->symbols.functions;

    for (Word i = 0; i < array_size(functions); i++) {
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
    const GArray *functions = with_debug_file(object)->symbols.functions;

    for (Word i = 0; i < array_size(functions); i++) {
        if (symbols_are_one_function(name, symbol_name(ARRAY_AT(Range, functions, i))))
            return ARRAY_AT(Range, functions, i);
    }
    return NULL;
}

XArray *object_symbols_tail_jumps(const CodeObject *object, const Range *function)
{
    SourceLines *lines = with_debug_file(object)->lines;

    return lines ? source_lines_tail_jumps(lines, function->start) : NULL;
}

/* No call or jump is looked up by a function's first byte. */
Addr object_symbols_without_line(const CodeObject *object, const Range *function)
{
    g_hash_table_add(object->debug_info->without_line, (void *)(Addr)function->start);
    return object->bias + function->start;
}

const char *object_symbols_variable(const CodeObject *object, Addr address)
{
    Addr offset = address - object->bias;
    const Range *symbol = ranges_find(with_debug_file(object)->symbols.variables, offset);

    return symbol ? global_label(symbol_name(symbol), offset - symbol->start) : NULL;
}

static const char *identity_in_words(const ObjectIdentity *identity)
{
    if (identity->build_id)
        return text_format("build id %s", identity->build_id);
    if (identity->debug_link)
        return text_format("debuglink %s", identity->debug_link);
    return identity->text_checksum ? "no build id" : "nothing to recognise one by";
}

void object_symbols_report_missing(void)
{
    if (!all_info)
        return;
    VG_(HT_ResetIter)(all_info);
    for (const DebugInfo *info; (info = VG_(HT_Next)(all_info));) {
        if (!info->was_sought || info->file.dwarf || info->has_recorded_lines)
            continue;
        for (guint i = 0; info->file.refused && i < info->file.refused->len; i++)
            fprintf(stderr, "leakwalk-report: refused %s: it is of another build\n",
                    text_escaped(info->file.refused->pdata[i], ""));
        fprintf(stderr, "leakwalk-report: no debug file for %s (%s)%s\n",
                text_escaped(info->path, ""), text_escaped(identity_in_words(&info->identity), ""),
                info->file.elf ? "; its symbol table gives functions, but no lines" : "");
    }
}
