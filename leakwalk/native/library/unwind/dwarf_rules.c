/* Rules from .eh_frame. An entry's instructions build a table, with a row for each stretch of code
 * and a column for each register. Only the columns that a rule needs are kept. */
#include "native/library/unwind/object_rules.h"

#ifndef __arm__

#include "native/library/unwind/eh_frame.h"

/* DWARF's numbers for registers. */
#if defined __x86_64__
enum { DWARF_FP = 6, DWARF_SP = 7 };
#elif defined __i386__
enum { DWARF_FP = 5, DWARF_SP = 4 };
#else
enum { DWARF_FP = 29, DWARF_SP = 31 };
#endif

enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_DEF_CFA_SF,
    CFA_DEF_CFA_OFFSET_SF,
    CFA_VAL_OFFSET,
    CFA_VAL_OFFSET_SF,
    CFA_VAL_EXPRESSION,
    CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
    CFA_NEGATE_RA_STATE,
    CFA_GNU_ARGS_SIZE,
    /* These have an operand in their low bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_OPERAND_MASK = 0x3f,
};

enum { COLUMN_RETURN, COLUMN_FP, COLUMN_SP, COLUMNS };

/* Where a register is, if it is not some bytes below the top. No rule can hold the last two. */
enum { UNSAVED = 0, ELSEWHERE = -1, UNDEFINED = -2 };

/* Compilers remember one row at a time. */
enum { MOST_REMEMBERED = 3 };

typedef struct {
    FrameRuleKind kind;
    int32_t size;
    int32_t saved_at[COLUMNS];
} Row;

typedef struct {
    FrameEntry entry;
    Addr location; /* Where the row starts. */
    Row row;
    int32_t first_saved_at[COLUMNS]; /* As the CIE left them. */
    unsigned remembered_count;
    Row remembered[MOST_REMEMBERED];
} __attribute__((may_alias)) Table;

_Static_assert(sizeof(Table) <= sizeof(RuleScratch), "A table must fit in the scratch memory");

static int32_t distance(long bytes)
{
    return bytes == (int32_t)bytes ? bytes : ELSEWHERE;
}

static long scaled(const Table *table, Addr units)
{
    return units * table->entry.data_unit;
}

/* COLUMNS for one that is not kept. */
static unsigned column_of(const Table *table, Addr number)
{
    return number == table->entry.return_column ? COLUMN_RETURN
           : number == DWARF_FP                 ? COLUMN_FP
           : number == DWARF_SP                 ? COLUMN_SP
                                                : COLUMNS;
}

/* Reads the operands that follow a register's number, and gives where the register is. */
static int32_t read_place(const Table *table, unsigned operation, unsigned column, Cursor *code)
{
    switch (operation) {
    case CFA_OFFSET_EXTENDED:
        return distance(scaled(table, -cursor_uleb(code))) ?: ELSEWHERE;
    case CFA_OFFSET_EXTENDED_SF:
        return distance(scaled(table, -(Addr)cursor_sleb(code))) ?: ELSEWHERE;
    case CFA_RESTORE_EXTENDED:
        return column < COLUMNS ? table->first_saved_at[column] : UNSAVED;
    case CFA_UNDEFINED:
        return UNDEFINED;
    case CFA_SAME_VALUE:
        return UNSAVED;
    case CFA_EXPRESSION:
    case CFA_VAL_EXPRESSION:
        cursor_take(code, cursor_uleb(code));
        return ELSEWHERE;
    default:
        cursor_uleb(code);
        return ELSEWHERE;
    }
}

static void place_register(Table *table, unsigned operation, Addr number, Cursor *code)
{
    unsigned column = column_of(table, number);
    int32_t place = read_place(table, operation, column, code);

    if (column < COLUMNS)
        table->row.saved_at[column] = place;
}

static FrameRuleKind kind_by_register(Addr number)
{
    return number == DWARF_SP ? RULE_BY_SP : number == DWARF_FP ? RULE_BY_FP : RULE_UNKNOWN;
}

/* gcc writes just one expression for the top, in a function that realigns its stack, as main does
 * on x86: the top is stored a little below the frame pointer. */
static void read_top_expression(Row *row, Cursor *code)
{
    enum { OP_DEREF = 0x06, OP_BREG0 = 0x70 };
    Cursor expression = cursor_take(code, cursor_uleb(code));
    bool is_from_fp = cursor_number(&expression, 1) == OP_BREG0 + DWARF_FP;

    row->size = distance(-(Addr)cursor_sleb(&expression));
    row->kind =
        is_from_fp && cursor_number(&expression, 1) == OP_DEREF && expression.at == expression.end
            ? RULE_REALIGNED
            : RULE_UNKNOWN;
}

/* Runs one instruction. False if it cannot be followed. */
static bool run_instruction(Table *table, Cursor *code)
{
    unsigned byte = cursor_number(code, 1), operand = byte & CFA_OPERAND_MASK;
    unsigned operation = byte - operand ?: byte;
    Row *row = &table->row;

    switch (operation) {
    case CFA_ADVANCE_LOC:
        table->location += (Addr)operand * table->entry.code_unit;
        return true;
    case CFA_ADVANCE_LOC1 ... CFA_ADVANCE_LOC4:
        table->location +=
            cursor_number(code, 1U << (operation - CFA_ADVANCE_LOC1)) * table->entry.code_unit;
        return true;
    case CFA_OFFSET:
    case CFA_RESTORE:
        place_register(table, operation == CFA_OFFSET ? CFA_OFFSET_EXTENDED : CFA_RESTORE_EXTENDED,
                       operand, code);
        return true;
    case CFA_OFFSET_EXTENDED ... CFA_REGISTER:
    case CFA_EXPRESSION ... CFA_OFFSET_EXTENDED_SF:
    case CFA_VAL_OFFSET ... CFA_VAL_EXPRESSION:
        place_register(table, operation, cursor_uleb(code), code);
        return true;
    case CFA_REMEMBER_STATE:
        if (table->remembered_count == MOST_REMEMBERED)
            return false;
        table->remembered[table->remembered_count++] = *row;
        return true;
    case CFA_RESTORE_STATE:
        if (table->remembered_count == 0)
            return false;
        *row = table->remembered[--table->remembered_count];
        return true;
    case CFA_DEF_CFA_REGISTER:
        row->kind = kind_by_register(cursor_uleb(code));
        return true;
    case CFA_DEF_CFA:
        row->kind = kind_by_register(cursor_uleb(code));
        /* fall through */
    case CFA_DEF_CFA_OFFSET:
        row->size = distance(cursor_uleb(code));
        return true;
    case CFA_DEF_CFA_SF:
        row->kind = kind_by_register(cursor_uleb(code));
        /* fall through */
    case CFA_DEF_CFA_OFFSET_SF:
        row->size = distance(scaled(table, cursor_sleb(code)));
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        read_top_expression(row, code);
        return true;
    case CFA_GNU_ARGS_SIZE:
        cursor_uleb(code);
        return true;
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE: /* Return addresses are stripped whether or not they are signed. */
    case CFA_NEGATE_RA_STATE_WITH_PC:
        return true;
    default:
        return false;
    }
}

static bool run_until(Table *table, Cursor *code, Addr address)
{
    while (code->at < code->end && table->location <= address) {
        if (!run_instruction(table, code))
            return false;
    }
    return code->at;
}

static Rule rule_of_row(const Row *row)
{
    /* A function that realigns its stack saves the frame pointer where the new one points. */
    long fp_at = row->kind == RULE_REALIGNED ? 0 : row->saved_at[COLUMN_FP];

    if (row->saved_at[COLUMN_RETURN] == UNDEFINED)
        return rule_of_kind(RULE_FIRST);
    if (row->kind == RULE_UNKNOWN || row->saved_at[COLUMN_SP] != UNSAVED)
        return rule_of_kind(RULE_UNKNOWN);
    return rule_make(row->kind, row->size, row->saved_at[COLUMN_RETURN], &fp_at);
}

Rule object_rule(RuleScratch *scratch, const LoadedObject *object, Addr pc, bool is_interrupted)
{
    Addr inside = is_interrupted ? pc : pc - 1;
    Table *table = (Table *)scratch;

    *table = (Table){.row.kind = RULE_UNKNOWN};
    if (!eh_frame_find(object, inside, &table->entry))
        return rule_of_kind(RULE_UNKNOWN);
    table->location = table->entry.start;
    if (!run_until(table, &table->entry.common, inside))
        return rule_of_kind(RULE_UNKNOWN);
    for (unsigned column = 0; column < COLUMNS; column++)
        table->first_saved_at[column] = table->row.saved_at[column];
    if (!run_until(table, &table->entry.own, inside))
        return rule_of_kind(RULE_UNKNOWN);
    return rule_of_row(&table->row);
}

#endif
