#include "report/symbols/units.h"

#include "report/symbols/complaints.h"
#include "report/symbols/elf_sections.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <elfutils/version.h>
#include <stdlib.h>

static GHashTable *paths; /* By Dwarf. */

void units_name_file(Dwarf *dwarf, const char *path)
{
    paths = paths ?: g_hash_table_new(NULL, NULL);
    g_hash_table_insert(paths, dwarf, (void *)path);
}

static const char *path_of(Dwarf *dwarf)
{
    return (paths ? g_hash_table_lookup(paths, dwarf) : NULL) ?: "a .dwo or .dwp file";
}

bool units_next_skeleton(Dwarf *dwarf, Dwarf_CU **cursor, Dwarf_Die *top)
{
    int status;

    while ((status = dwarf_get_units(dwarf, *cursor, cursor, NULL, NULL, top, NULL)) == 0) {
        if (top->addr && dwarf_tag(top) > 0)
            return true;
        complain(text_format("cannot read a unit of %s: it is damaged, or too new for libdw %s",
                             path_of(dwarf), dwfl_version(NULL)));
    }
    if (status < 0)
        complain(text_format("cannot read all of %s: %s", path_of(dwarf), dwarf_errmsg(-1)));
    return false;
}

bool units_next(Dwarf *dwarf, Dwarf_CU **cursor, Dwarf_Die *top)
{
    if (!units_next_skeleton(dwarf, cursor, top))
        return false;
    *top = unit_contents(top);
    return true;
}

void unit_complain(Dwarf_Die *unit, const char *part)
{
    const char *reason = dwarf_errmsg(-1);

    complain(text_format("cannot read %s of %s in %s: %s", part, entry_name(unit) ?: "a unit",
                         path_of(dwarf_cu_getdwarf(unit->cu)), reason));
}

static const char *string_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr(entry, name, &attribute));
}

/* NULL if there is no such file. */
static const char *why_refused(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return NULL;
    ElfFile file = elf_file_open(path);
    const char *reason = !file.elf ? "cannot be read as an ELF file"
                         : elf_has_zstd(file.elf)
                             ? "has zstd sections; use objcopy --decompress-debug-sections on it"
                             : "is of another build";

    elf_file_close(&file);
    return text_format("%s %s", path, reason);
}

/* libdw looks in these places, and can be told of no others. */
static const char *why_unsplit(Dwarf_Die *skeleton, const char *debug_file, const char *name)
{
    g_autofree char *real_path = realpath(debug_file, NULL);
    g_autofree char *folder = g_path_get_dirname(real_path ?: debug_file);
    g_autofree char *compiled_in =
        g_canonicalize_filename(string_of(skeleton, DW_AT_comp_dir) ?: ".", folder);
    g_autofree char *beside = g_canonicalize_filename(name, folder);
    g_autofree char *as_built = g_canonicalize_filename(name, compiled_in);
    const char *package = text_format("%s.dwp", real_path ?: debug_file);

    if (g_file_test(package, G_FILE_TEST_EXISTS) && !_ELFUTILS_PREREQ(0, 191))
        return text_format("%s needs libdw 0.191, and this is %s; put the .dwo file at %s", package,
                           dwfl_version(NULL), beside);
    return why_refused(package) ?: why_refused(beside) ?: why_refused(as_built)
               ?: strcmp(beside, as_built) ? text_format("put it at %s or %s", beside, as_built)
                                           : text_format("put it at %s", beside);
}

Dwarf_Die unit_contents(Dwarf_Die *unit)
{
    Dwarf_Die split = {0};
    uint8_t type = 0;

    dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    const char *name = string_of(unit, DW_AT_dwo_name) ?: string_of(unit, DW_AT_GNU_dwo_name);
    if (type == DW_UT_skeleton && split.addr)
        return split;
    if (name) {
        const char *path = path_of(dwarf_cu_getdwarf(unit->cu));

        complain(text_format("cannot read %s, a part of %s: %s. Without it inlined calls are "
                             "missing, so a line may be in a function inlined there",
                             name, path, why_unsplit(unit, path, name)));
    }
    return *unit;
}

Dwarf_Die *entry_referred_to(Dwarf_Attribute *reference, Dwarf_Die *result)
{
    if (!reference || (reference->form != DW_FORM_ref_sup4 && reference->form != DW_FORM_ref_sup8))
        return dwarf_formref_die(reference, result);

    /* As a constant of the same size, it is read with libdw's own checks. */
    Dwarf_Attribute constant = {DW_AT_const_value,
                                reference->form == DW_FORM_ref_sup4 ? DW_FORM_data4 : DW_FORM_data8,
                                reference->valp, reference->cu};
    Dwarf *shared = dwarf_getalt(dwarf_cu_getdwarf(reference->cu));
    Dwarf_Word offset;
    return dwarf_formudata(&constant, &offset) == 0 ? dwarf_offdie(shared, offset, result) : NULL;
}

Dwarf_Attribute *entry_attribute(Dwarf_Die *entry, unsigned name, Dwarf_Attribute *result)
{
    enum { LONGEST_CHAIN = 16 }; /* A damaged file may have a circle. */
    Dwarf_Die origin;

    for (int step = 0; entry && step < LONGEST_CHAIN; step++) {
        if (dwarf_attr(entry, name, result))
            return result;
        entry = entry_referred_to(dwarf_attr(entry, DW_AT_abstract_origin, result)
                                      ?: dwarf_attr(entry, DW_AT_specification, result),
                                  &origin);
    }
    return NULL;
}

const char *entry_name(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(entry_attribute(entry, DW_AT_name, &attribute));
}
