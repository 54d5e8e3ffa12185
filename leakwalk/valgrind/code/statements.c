#include "valgrind/code/statements.h"

#include "core/base/array.h"
#include "valgrind/arch/arch.h"

typedef struct {
    Addr address;
    UInt file; /* A hash of its name. */
    UInt line;
} Statement;

static Array *statements;
static Bool are_sorted;

void statements_keep(void)
{
    statements = statements ?: NEW_ARRAY(Statement);
}

static UInt hash_of_name(const HChar *path)
{
    UInt hash = 0;

    for (; *path; path++)
        hash = *path == '/' ? 0 : hash * 31 + (UChar)*path;
    return hash;
}

void statements_note(const DebugInfo *info, UInt file, Addr address, Int line)
{
    if (!statements || line <= 0)
        return;
    array_add(statements,
              &(Statement){address, hash_of_name(ML_(fndn_ix2filename)(info, file)), (UInt)line});
    are_sorted = False;
}

UInt statement_before(Addr instruction, const HChar *file, UInt number)
{
    Addr address = arch_plain_address(instruction);

    if (!statements)
        return 0;
    if (!are_sorted)
        ARRAY_SORT_BY(Statement, statements, address);
    are_sorted = True;
    for (SizeT at = ARRAY_COUNT_UP_TO(Statement, statements, address, address - 1);
         at < array_size(statements); at++) {
        const Statement *statement = ARRAY_AT(Statement, statements, at);

        if (statement->address != address)
            break;
        if (statement->file == hash_of_name(file) && !number--)
            return statement->line;
    }
    return 0;
}
