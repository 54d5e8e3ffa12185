#include "report/symbols/symbol_table.h"

#include "core/base/containers.h"

#include <gelf.h>

/* Of aliases, Valgrind takes the shortest, then one with a version, then the first in order. */
static int best_alias_last(const void *first, const void *second)
{
    const char *one = symbol_name(first);
    const char *other = symbol_name(second);
    size_t length = strcspn(one, "@");

    return THREE_WAY(strcspn(other, "@"), length)
               ?: THREE_WAY(one[length], other[length]) ?: strcmp(other, one);
}

static int in_order(const void *first, const void *second)
{
    return THREE_WAY(((const Range *)first)->start, ((const Range *)second)->start)
               ?: best_alias_last(first, second);
}

static void add_section(SymbolTable *table, Elf *file, Elf_Scn *section, size_t names)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Ehdr header;
    GElf_Sym symbol;
    guint64 thumb_bit = gelf_getehdr(file, &header) && header.e_machine == EM_ARM;

    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(file, names, symbol.st_name);
        int type = GELF_ST_TYPE(symbol.st_info);
        bool is_code = type == STT_FUNC || type == STT_GNU_IFUNC;
        guint64 start = is_code ? symbol.st_value & ~thumb_bit : symbol.st_value;

        if (name && *name && symbol.st_size && symbol.st_shndx != SHN_UNDEF &&
            (is_code || type == STT_OBJECT))
            array_add(is_code ? table->functions : table->variables,
                      &(Range){start, start + symbol.st_size, (guintptr)name});
    }
}

static void add_file(SymbolTable *table, Elf *file)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file, section));) {
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            add_section(table, file, section, header.sh_link);
    }
}

SymbolTable symbol_table_read(Elf *file, Elf *more)
{
    SymbolTable table = {NEW_ARRAY(Range), NEW_ARRAY(Range)};

    add_file(&table, file);
    add_file(&table, more);
    array_sort(table.functions, in_order);
    array_sort(table.variables, in_order);
    return table;
}
