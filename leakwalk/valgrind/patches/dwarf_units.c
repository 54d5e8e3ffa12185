/* Gives Valgrind's readers of DWARF only the units that they understand, and guards them. */
#include "valgrind/code/loaded.h"
#include "valgrind/patches/reader_guard.h"

/* What the reader of lines takes after .debug_info. */
typedef struct {
    DiSlice types, abbreviations, lines, strings, shared_strings, line_strings;
} LineSections;

enum { UNIT_COMPILE = 1, UNIT_SKELETON = 4, AT_GNU_DWO_NAME = 0x2130, FORM_IMPLICIT_CONST = 0x21 };

typedef struct {
    DebugInfo *info;
    DiSlice rest; /* Of .debug_info, from this unit on. */
    LineSections others;
    ULong size; /* 0 if its length is damaged. */
    Lack lack;
} Unit;

/* Of the last object's .debug_info: the bytes before the first unit that could not be read. */
static ULong readable_size;

static ULong take(DiSlice *from, UInt size)
{
    ULong number = 0;

    for (UInt i = 0; i < size; i++)
        number |= (ULong)ML_(img_get_UChar)(from->image, from->start++) << 8 * i;
    return number;
}

static UInt take_leb128(DiSlice *from)
{
    UInt number = 0;

    for (UInt shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
        byte = take(from, 1);
        number |= shift < 32 ? (byte & 0x7f) << shift : 0;
    }
    return number;
}

/* DW_FORM_strx, addrx, loclistx, rnglistx, and those of a fixed size. */
static Bool is_indexed(UInt form)
{
    return form == 0x1a || form == 0x1b || form == 0x22 || form == 0x23 ||
           (form >= 0x25 && form <= 0x2c);
}

/* Compilers that split units or index strings put the unit's own abbreviation first. */
static Lack lack_by_abbreviation(DiSlice table)
{
    Lack lack = LACKS_NOTHING;

    take_leb128(&table); /* Its code, its tag, and whether it has children. */
    take_leb128(&table);
    take(&table, 1);
    for (UInt attribute; (attribute = take_leb128(&table));) {
        UInt form = take_leb128(&table);

        if (form == FORM_IMPLICIT_CONST)
            take_leb128(&table);
        if (is_indexed(form) && !READS_INDEXED_FORMS)
            return LACKS_NEWER_UNITS;
        if (attribute == AT_GNU_DWO_NAME)
            lack = LACKS_SPLIT_PART;
    }
    return lack;
}

static void read_unit(void *data)
{
    Unit *unit = data;
    const LineSections *with = &unit->others;
    DiSlice header = unit->rest;
    DiSlice table = with->abbreviations;
    ULong length = take(&header, 4);
    UInt offset_size = length == 0xffffffff ? 8 : 4;

    length = offset_size == 8 ? take(&header, 8) : length;
    ULong length_size = header.start - unit->rest.start;
    if (length_size > unit->rest.size || length > unit->rest.size - length_size) {
        unit->lack = LACKS_DAMAGED_UNITS;
        return;
    }
    unit->size = length_size + length;
    UInt type = take(&header, 2) >= 5 ? take(&header, 2) & 0xff : UNIT_COMPILE;
    if (type != UNIT_COMPILE && type != UNIT_SKELETON)
        return; /* It has no code, and older readers stumble over its header. */
    table.start += take(&header, offset_size);
    unit->lack = type == UNIT_COMPILE  ? lack_by_abbreviation(table)
                 : READS_INDEXED_FORMS ? LACKS_SPLIT_PART
                                       : LACKS_NEWER_UNITS;
    if (unit->lack != LACKS_NEWER_UNITS)
        real_read_debuginfo_dwarf3(unit->info,
                                   (DiSlice){header.image, unit->rest.start, unit->size},
                                   with->types, with->abbreviations, with->lines, with->strings,
                                   with->shared_strings, with->line_strings);
}

/* The tool's own lines serve only the report of a crash, and take a tenth of the start-up. */
static Bool is_wanted(const DebugInfo *info)
{
    Bool is_the_tool = text_section_holds(info, (Addr)is_wanted);

    return !is_the_tool || VG_(clo_verbosity) > 1;
}

/* One unit at a time, so that a bad one costs no other its lines. */
void wrapped_read_debuginfo_dwarf3(DebugInfo *info, DiSlice units, DiSlice types,
                                   DiSlice abbreviations, DiSlice lines, DiSlice strings,
                                   DiSlice shared_strings, DiSlice line_strings)
{
    LineSections others = {types, abbreviations, lines, strings, shared_strings, line_strings};

    readable_size = units.size = is_wanted(info) ? units.size : 0;
    for (DiSlice rest = units; rest.size > 4;) {
        Unit unit = {info, rest, others, 0, LACKS_NOTHING};

        if (reader_guard(read_unit, &unit, GUARD_QUIET | GUARD_STRICT) != READING_DONE)
            unit.lack = LACKS_DAMAGED_UNITS;
        reader_note_lack(unit.lack);
        if (unit.lack >= LACKS_DAMAGED_UNITS)
            readable_size = MIN(readable_size, rest.start - units.start);
        if (!unit.size)
            break;
        rest.start += unit.size;
        rest.size -= unit.size;
    }
}

typedef struct {
    DebugInfo *info;
    DiSlice units, ENTRY_SECTIONS();
} Entries;

static void read_all_entries(void *data)
{
    const Entries *entries = data;

    real_new_dwarf3_reader(entries->info, entries->units, ENTRY_SECTIONS(entries->));
}

/* Entries hold the inlined calls and the variables. They refer to each other by their place in the
 * section, so no unit can be left out but the last ones. This reader cannot be entered again once
 * it has been abandoned. */
void wrapped_new_dwarf3_reader(DebugInfo *info, DiSlice units, ENTRY_SECTIONS(DiSlice))
{
    static Reading last;

    units.size = readable_size;
    if (!units.size)
        return;
    if (last != READING_ABANDONED)
        last =
            reader_guard(read_all_entries, &(Entries){info, units, ENTRY_SECTIONS()}, GUARD_QUIET);
    if (last != READING_DONE)
        reader_note_lack(LACKS_INLINED_CALLS);
}

typedef struct {
    DebugInfo *info;
    DiSlice table;
    Addr address;
    Bool is_eh_frame;
} UnwindTable;

static void read_table(void *data)
{
    const UnwindTable *unwind = data;

    real_read_callframe_info_dwarf3(unwind->info, unwind->table, unwind->address,
                                    unwind->is_eh_frame);
}

void wrapped_read_callframe_info_dwarf3(DebugInfo *info, DiSlice table, Addr address,
                                        Bool is_eh_frame)
{
    if (reader_guard(read_table, &(UnwindTable){info, table, address, is_eh_frame}, 0) !=
        READING_DONE)
        reader_note_lack(LACKS_UNWIND_TABLES);
}
