#include "report/symbols/source_lines.h"

#include "core/base/text.h"
#include "core/blame/source_frame.h"
#include "report/symbols/ranges.h"
#include "report/symbols/units.h"

#include <dwarf.h>

/* Each range's value is the offset of an entry. libdw's own search needs .debug_aranges, which
 * clang leaves out, and reads a whole unit for each address. */
struct SourceLines {
    Dwarf *dwarf;
    Array *units;
    GHashTable *functions_of_unit; /* By its range; made when first needed. */
    enum { TAIL_CALLS_NOT_SOUGHT, TAIL_CALLS_NONE, TAIL_CALLS_SOME } tail_calls;
};

/* The linker moves what it has discarded to address 0. */
static bool add_ranges(Dwarf_Die *entry, Array *ranges)
{
    Dwarf_Addr base;
    Range range = {.value = dwarf_dieoffset(entry)};
    ptrdiff_t next = 0;

    while ((next = dwarf_ranges(entry, next, &base, &range.start, &range.end)) > 0) {
        if (range.start && range.start < range.end)
            array_add(ranges, &range);
    }
    return next == 0;
}

/* The recursion is as deep as entries nest. dwarf_getfuncs would also follow imports, which hold no
 * code, and into the wrong file if they are from a .debug_sup. */
static bool add_functions(Dwarf_Die *parent, Array *ranges)
{
    Dwarf_Die child;
    bool is_whole = true;
    int status = dwarf_child(parent, &child);

    for (; status == 0; status = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_subprogram)
            is_whole &= add_ranges(&child, ranges);
        is_whole &= add_functions(&child, ranges);
    }
    return is_whole && status > 0;
}

SourceLines *source_lines_index(Dwarf *dwarf)
{
    SourceLines *lines = NEW(SourceLines);
    Dwarf_Die entry;

    *lines =
        (SourceLines){dwarf, NEW_ARRAY(Range), g_hash_table_new(NULL, NULL), TAIL_CALLS_NOT_SOUGHT};
    for (Dwarf_CU *unit = NULL; units_next_skeleton(dwarf, &unit, &entry);) {
        if (!add_ranges(&entry, lines->units))
            unit_complain(&entry, "the addresses");
    }
    ranges_sort(lines->units);
    return lines;
}

static bool find_unit(SourceLines *lines, Dwarf_Addr address, Dwarf_Die *unit)
{
    const Range *range = ranges_find(lines->units, address);

    return range && dwarf_offdie(lines->dwarf, range->value, unit);
}

static bool find_function(SourceLines *lines, Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die *found)
{
    Array *functions = g_hash_table_lookup(lines->functions_of_unit, unit->addr);
    Dwarf_Die contents = unit_contents(unit);

    if (!functions) {
        functions = NEW_ARRAY(Range);
        if (!add_functions(&contents, functions))
            unit_complain(&contents, "all the functions and inlined calls");
        ranges_sort(functions);
        g_hash_table_insert(lines->functions_of_unit, unit->addr, functions);
    }
    const Range *range = ranges_find(functions, address);
    return range && dwarf_offdie(dwarf_cu_getdwarf(contents.cu), range->value, found);
}

/* Moves to the block or inlined call directly inside `scope` that holds the address. */
static bool enter_scope(Dwarf_Die *scope, Dwarf_Addr address)
{
    Dwarf_Die child;

    for (int status = dwarf_child(scope, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

/* libdw joins a file's name to its folder. Valgrind shows the name alone, which can hold slashes.
 */
static const char *name_in(Dwarf_Die *unit, const char *path)
{
    const char *name = path[0] == '/' ? NULL : path;
    const char *const *folders;
    Dwarf_Files *files;
    size_t count = 0;

    if (dwarf_getsrcfiles(unit, &files, NULL) == 0)
        dwarf_getsrcdirs(files, &folders, &count);
    while (count-- > 0) {
        size_t length = folders[count] ? strlen(folders[count]) : 0;

        if (length && text_starts_with(path, folders[count]) && path[length] == '/' &&
            (!name || path + length >= name))
            name = path + length + 1;
    }
    return name ?: text_file_name(path);
}

static void set_file(SourceFrame *frame, Dwarf_Die *unit, const char *path)
{
    Dwarf_Attribute attribute;
    const char *base = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

    if (!path)
        return;
    const char *name = name_in(unit, path);
    const char *folder = name > path ? text_intern_part(path, name - path - 1) : ".";
    frame->file = text_intern(name);
    frame->directory = path[0] == '/' || !base || text_starts_with(path, base)
                           ? folder
                           : text_format("%s/%s", base, folder);
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;

    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : 0;
}

/* Going inwards, each inlined call says where the frame before it is, and names the next. */
static void add_inlined(Array *frames, Dwarf_Die *unit, Dwarf_Die *call)
{
    SourceFrame *caller = array_last(frames);
    const char *name = entry_name(call);
    Dwarf_Files *files;

    if (dwarf_getsrcfiles(unit, &files, NULL) == 0 && dwarf_hasattr(call, DW_AT_call_file))
        set_file(caller, unit, dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL));
    caller->line = number_of(call, DW_AT_call_line);
    array_add(frames, &(SourceFrame){.function = name ? text_intern(name) : NULL});
}

Array *unknown_frames(void)
{
    Array *frames = NEW_ARRAY(SourceFrame);

    array_add(frames, &(SourceFrame){0});
    return frames;
}

Array *source_lines_frames(SourceLines *lines, Dwarf_Addr address)
{
    Array *frames = unknown_frames();
    Dwarf_Die unit;
    Dwarf_Die scope;
    int number = 0;

    if (!find_unit(lines, address, &unit))
        return frames;
    for (bool found = find_function(lines, &unit, address, &scope);
         found && enter_scope(&scope, address);) {
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            add_inlined(frames, &unit, &scope);
    }
    array_reverse(frames);
    if (dwarf_hasattr(&unit, DW_AT_stmt_list) &&
        dwarf_getsrclines(&unit, &(Dwarf_Lines *){NULL}, &(size_t){0}) != 0)
        unit_complain(&unit, "the lines");
    Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
    if (line && dwarf_lineno(line, &number) == 0) {
        set_file(ARRAY_AT(SourceFrame, frames, 0), &unit, dwarf_linesrc(line, NULL, NULL));
        ARRAY_AT(SourceFrame, frames, 0)->line = number;
    }
    return frames;
}

static const char *callee_of(Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Die callee;

    if (!entry_referred_to(dwarf_attr(call, DW_AT_call_origin, &attribute)
                               ?: dwarf_attr(call, DW_AT_abstract_origin, &attribute),
                           &callee))
        return NULL;
    return dwarf_formstring(entry_attribute(&callee, DW_AT_linkage_name, &attribute))
               ?: entry_name(&callee);
}

/* DWARF 4 has GNU's names for what DWARF 5 has. */
static bool is_tail_call(Dwarf_Die *entry)
{
    return dwarf_hasattr(entry, DW_AT_call_tail_call) || dwarf_hasattr(entry, DW_AT_GNU_tail_call);
}

/* The recursion is as deep as entries nest. */
static bool has_tail_call(Dwarf_Die *parent)
{
    Dwarf_Die child;

    for (int status = dwarf_child(parent, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        if (is_tail_call(&child) || has_tail_call(&child))
            return true;
    }
    return false;
}

/* A build makes them in most of its units or, as with -O1, in none. */
static bool makes_tail_calls(SourceLines *lines)
{
    enum { MOST_UNITS_READ = 64 };
    Dwarf_CU *unit = NULL;
    Dwarf_Die entry;

    for (unsigned read = 0; lines->tail_calls == TAIL_CALLS_NOT_SOUGHT; read++) {
        if (read == MOST_UNITS_READ || !units_next_skeleton(lines->dwarf, &unit, &entry)) {
            lines->tail_calls = TAIL_CALLS_NONE;
        } else {
            Dwarf_Die contents = unit_contents(&entry);

            if (has_tail_call(&contents))
                lines->tail_calls = TAIL_CALLS_SOME;
        }
    }
    return lines->tail_calls == TAIL_CALLS_SOME;
}

static void add_call_site(Array *sites, Dwarf_Die *entry)
{
    const char *callee = callee_of(entry);
    CallSite site = {.callee = callee ? text_intern(callee) : NULL,
                     .is_tail_call = is_tail_call(entry)};
    Dwarf_Attribute attribute;
    Dwarf_Addr address;

    if (dwarf_formaddr(dwarf_attr(entry, DW_AT_call_pc, &attribute), &address) == 0)
        site.address = address + 1;
    else if (dwarf_formaddr(dwarf_attr(entry, DW_AT_call_return_pc, &attribute)
                                ?: dwarf_attr(entry, DW_AT_low_pc, &attribute),
                            &address) == 0)
        site.address = address - 1;
    if (site.address)
        array_add(sites, &site);
}

/* The recursion is as deep as scopes nest. */
static void add_call_sites(Array *sites, Dwarf_Die *scope)
{
    Dwarf_Die child;

    for (int status = dwarf_child(scope, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
            add_call_sites(sites, &child);
        else if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
            add_call_site(sites, &child);
    }
}

Array *source_lines_call_sites(SourceLines *lines, Dwarf_Addr address)
{
    Array *sites = NEW_ARRAY(CallSite);
    Dwarf_Die unit;
    Dwarf_Die function;

    if (!find_unit(lines, address, &unit) || !find_function(lines, &unit, address, &function))
        return sites;
    add_call_sites(sites, &function);
    /* clang lists no call of a built-in such as malloc, even where it claims to list all. */
    if (!sites->count && (dwarf_hasattr(&function, DW_AT_call_all_calls) ||
                          dwarf_hasattr(&function, DW_AT_GNU_all_call_sites)))
        array_add(sites, &(CallSite){0});
    if (sites->count && !has_tail_call(&function) && !makes_tail_calls(lines))
        array_truncate(sites, 0);
    return sites;
}
