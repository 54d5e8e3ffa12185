/* Rules from .eh_frame, as libgcc reads it. */
#include "native/unwind/object_rules.h"

#ifndef __arm__

#include <string.h>

/* DWARF's numbers for registers, and how many of them libgcc keeps. */
#if defined __x86_64__
enum { DWARF_FP = 6, DWARF_SP = 7, COLUMNS = 18 };
#elif defined __i386__
enum { DWARF_FP = 5, DWARF_SP = 4, COLUMNS = 18 };
#else
enum { DWARF_FP = 29, DWARF_SP = 31, COLUMNS = 98 };
#endif

/* libgcc has no header for the following, but keeps them as they are for old programs. They give
 * the row of the table for one address, where _Unwind_Backtrace gives only a whole stack. */
typedef struct {
    void *unused[2];
    long cfa_offset, arguments_size;
    long offsets[COLUMNS];
    unsigned short cfa_register, return_column;
    char how[COLUMNS];
} Row;

/* "Undefined" is the last, and its number varies. */
enum { HOW_UNSAVED, HOW_AT_OFFSET, HOW_UNDEFINED_OR_LATER = 6 };

const uint32_t *libgcc_find_entry(Addr pc, void *bases[3]) __asm__("_Unwind_Find_FDE");
Row *libgcc_find_row(Addr pc, Row *row) __asm__("__frame_state_for");

/* libgcc gives no row where the top is an expression. gcc writes just one, for a function that
 * realigns its stack, as main does on x86: the top is stored a little below the frame pointer. */
static Rule realigned_rule(const uint32_t *entry)
{
    enum { DEF_CFA_EXPRESSION = 0x0f, OP_DEREF = 0x06, OP_BREG0 = 0x70 };
    const uint8_t start[] = {DEF_CFA_EXPRESSION, 3, OP_BREG0 + DWARF_FP};
    const uint8_t *found = memmem(entry + 1, entry[0] - 2, start, sizeof start);

    if (!found || found[3] >> 6 != 1 || found[4] != OP_DEREF)
        return rule_of_kind(RULE_UNKNOWN);
    return rule_make(RULE_REALIGNED, 0x80 - found[3], sizeof(Addr), (long[]){0});
}

/* -1, which no rule can hold, if it is neither on the stack nor still in its register. */
static long saved_at(const Row *row, unsigned column)
{
    if (row->how[column] == HOW_AT_OFFSET)
        return -row->offsets[column];
    return row->how[column] == HOW_UNSAVED ? 0 : -1;
}

Rule object_rule(Addr pc, bool is_interrupted)
{
    Addr inside = is_interrupted ? pc : pc - 1;
    void *bases[3];
    const uint32_t *entry = libgcc_find_entry(inside, bases);
    Row row;

    /* With no entry, libgcc would look for a signal's frame on a stack that it was not given. */
    if (!entry)
        return rule_of_kind(RULE_UNKNOWN);
    if (!libgcc_find_row(inside, &row))
        return realigned_rule(entry);
    if (row.return_column >= COLUMNS)
        return rule_of_kind(RULE_UNKNOWN);
    if (row.how[row.return_column] >= HOW_UNDEFINED_OR_LATER)
        return rule_of_kind(RULE_FIRST);
    if ((row.cfa_register != DWARF_SP && row.cfa_register != DWARF_FP) || saved_at(&row, DWARF_SP))
        return rule_of_kind(RULE_UNKNOWN);
    return rule_make(row.cfa_register == DWARF_SP ? RULE_BY_SP : RULE_BY_FP, row.cfa_offset,
                     saved_at(&row, row.return_column), (long[]){saved_at(&row, DWARF_FP)});
}

#endif
