#include "valgrind/code/statements.h"

#include "core/base/containers.h"
#include "valgrind/arch/arch.h"
#include "valgrind/code/loaded.h"

typedef struct {
    Addr address;
    UInt file; /* A hash of its name. */
    UInt line;
} Statement;

typedef struct {
    HashNode node; /* Keyed by key_of. */
    Array *bits;   /* Of UChar, with a bit for each line. */
} FileLines;

static Array *statements;
static Bool are_sorted;
static HashTable files;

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

static Addr key_of(const DebugInfo *info, UInt name)
{
    return (Addr)info + name;
}

static void add_line(FileLines *lines, UInt line)
{
    lines->bits = lines->bits ?: NEW_ARRAY(UChar);
    while (array_size(lines->bits) <= line / 8)
        array_add(lines->bits, &(UChar){0});
    *ARRAY_AT(UChar, lines->bits, line / 8) |= 1 << line % 8;
}

void statements_note(const DebugInfo *info, UInt file, Addr start, Addr end, Int line)
{
    enum { MOST_LINES = 1 << 20 }; /* As in Valgrind's own table. */
    static struct {
        const HChar *path;
        UInt name;
        FileLines *lines;
    } latest;

    if (!statements || line <= 0 || line >= MOST_LINES)
        return;
    const HChar *path = ML_(fndn_ix2filename)(info, file);

    if (path != latest.path || latest.lines->node.key != key_of(info, latest.name)) {
        latest.path = path;
        latest.name = hash_of_name(path);
        latest.lines = HASH_NODE(FileLines, files, key_of(info, latest.name));
    }
    add_line(latest.lines, line);
    if (start == end) {
        array_add(statements, &(Statement){start, latest.name, (UInt)line});
        are_sorted = False;
    }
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

Bool statement_is_on(Addr instruction, const HChar *file, UInt line)
{
    const CodeObject *object = object_at(instruction);
    const FileLines *lines =
        object ? hash_find(&files, key_of(code_of(object)->debug_info, hash_of_name(file))) : NULL;

    return lines && line / 8 < array_size(lines->bits) &&
           *ARRAY_AT(UChar, lines->bits, line / 8) >> line % 8 & 1;
}
