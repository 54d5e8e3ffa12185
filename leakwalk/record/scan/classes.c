/* In the Itanium ABI the two words before a virtual table are the offset back to the whole object
 * and the address of a type_info, whose second word points at a mangled name. A PIE's tables have
 * no symbols that Valgrind keeps, and this needs none. */
#include "walk/classes.h"

#include "base/program_memory.h"
#include "base/text.h"
#include "blame/labels.h"
#include "blame/names.h"

typedef struct {
    VgHashNode node; /* Keyed by the table's address. */
    DiEpoch epoch;
    const HChar *name;
    Word offset;
} VirtualTable;

static Bool is_in_file(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);

    return segment && segment->kind == SkFileC && segment->hasR;
}

static const HChar *demangled_type(const HChar *mangled)
{
    static const HChar prefix[] = "typeinfo name for ";
    const HChar *name;

    /* A star marks a type that is local to its file. */
    VG_(demangle)(True, False, text_format("_ZTS%s", mangled + (*mangled == '*')), &name);
    if (!text_starts_with(name, prefix))
        return VG_(clo_demangle) ? NULL : text_escaped(mangled, "");
    name += sizeof prefix - 1;
    return text_escaped(labels_shorten_templates ? name_with_empty_templates(name) : name, "");
}

static const HChar *name_of_table(Addr table)
{
    enum { LONGEST_NAME = 1 << 16 };
    Addr type_info = memory_word(table - sizeof(Addr));

    if (!is_in_file(type_info) || !is_in_file(memory_word(type_info)))
        return NULL;
    Addr mangled = memory_word(type_info + sizeof(Addr));
    const HChar *name = is_in_file(mangled) ? memory_string(mangled, LONGEST_NAME) : NULL;
    return name && *name && (VG_(isdigit)(*name) || VG_(strchr)("*NSZ", *name))
               ? demangled_type(name)
               : NULL;
}

const HChar *class_at(Addr address, Word *offset)
{
    static VgHashTable *tables;
    Addr pointer = memory_word(address);

    if (!VG_IS_WORD_ALIGNED(pointer) || !is_in_file(pointer))
        return NULL;
    VirtualTable *table = HASH_NODE(VirtualTable, tables, pointer);
    if (table->epoch.n != VG_(current_DiEpoch)().n) {
        table->epoch = VG_(current_DiEpoch)();
        table->name = name_of_table(pointer);
        table->offset = -(Word)memory_word(pointer - 2 * sizeof(Addr));
    }
    *offset = table->offset;
    return table->name;
}

const HChar *class_of_block(Addr start, SizeT size)
{
    Word offset;
    const HChar *name = size >= sizeof(Addr) ? class_at(start, &offset) : NULL;

    return name && offset == 0 ? name : NULL;
}
