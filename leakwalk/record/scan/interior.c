#include "walk/interior.h"

#include "base/program_memory.h"
#include "walk/classes.h"

#define WORD sizeof(Addr)

Bool interior_expects_pascal;

/* libstdc++'s shared string: a length, a capacity and a count, then the text and its NUL. */
static Bool is_shared_string(Addr start, SizeT size)
{
    SizeT capacity = memory_word(start + WORD);

    return capacity == size - 3 * WORD - 1 && memory_word(start) <= capacity;
}

static Bool has_length_prefix(Addr start, SizeT size)
{
    ULong length;

    return memory_read(start, &length, sizeof length) && length == size - sizeof length;
}

/* new[] stores the count before the elements. ARM's ABI stores their size too, first. */
static Bool has_array_cookie(Addr start, SizeT size, SizeT offset)
{
    if (offset != WORD && offset != 2 * WORD)
        return False;
    SizeT count = memory_word(start + offset - WORD);
    return count > 0 && (size - offset) % count == 0 &&
           (offset == WORD || memory_word(start) == (size - offset) / count);
}

static Bool is_base_class(Addr pointer, Addr start)
{
    Word offset;

    return VG_IS_WORD_ALIGNED(pointer) && class_at(pointer, &offset) && pointer - offset == start;
}

/* Both kinds end their header with a count of references and a length; an array's is one less. With
 * the cmem unit, one more word comes first. */
static Bool is_pascal_data(Addr pointer, Addr start, SizeT size)
{
    SizeT header = pointer - start;

    if (header % WORD || header < 2 * WORD || header > 4 * WORD)
        return False;
    Int references = (Int)memory_word(pointer - 2 * WORD);
    return references > 0 && memory_word(pointer - WORD) < size - header;
}

Bool interior_pointer_holds(Addr pointer, Addr start, SizeT size, UInt heuristics)
{
    SizeT offset = pointer - start;

    return ((heuristics & HEURISTIC_STD_STRING) && offset == 3 * WORD &&
            is_shared_string(start, size)) ||
           ((heuristics & HEURISTIC_LENGTH_64) && offset == 8 && has_length_prefix(start, size)) ||
           ((heuristics & HEURISTIC_NEW_ARRAY) && has_array_cookie(start, size, offset)) ||
           ((heuristics & HEURISTIC_MULTIPLE_INHERITANCE) && is_base_class(pointer, start)) ||
           (interior_expects_pascal && is_pascal_data(pointer, start, size));
}
