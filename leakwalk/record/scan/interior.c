#include "record/scan/interior.h"

#include "record/process/memory.h"

#define WORD sizeof(Addr)

bool interior_expects_pascal;

/* libstdc++'s shared string: a length, a capacity and a count, then the text and its NUL. */
static bool is_shared_string(Addr start, size_t size)
{
    size_t capacity = memory_word(start + WORD);

    return capacity == size - 3 * WORD - 1 && memory_word(start) <= capacity;
}

static bool has_length_prefix(Addr start, size_t size)
{
    ULong length;

    return memory_read(start, &length, sizeof length) && length == size - sizeof length;
}

/* new[] stores the count before the elements. ARM's ABI stores their size too, first. */
static bool has_array_cookie(Addr start, size_t size, size_t offset)
{
    if (offset != WORD && offset != 2 * WORD)
        return false;
    size_t count = memory_word(start + offset - WORD);
    return count > 0 && (size - offset) % count == 0 &&
           (offset == WORD || memory_word(start) == (size - offset) / count);
}

static bool is_base_class(Classes *classes, Addr pointer, Addr start)
{
    VirtualTable table =
        classes_look_up(classes, IS_WORD_ALIGNED(pointer) ? memory_word(pointer) : 0);

    return table.class && pointer - table.offset == start;
}

/* Both kinds end their header with a count of references and a length; an array's is one less. With
 * the cmem unit, one more word comes first. */
static bool is_pascal_data(Addr pointer, Addr start, size_t size)
{
    size_t header = pointer - start;

    if (header % WORD || header < 2 * WORD || header > 4 * WORD)
        return false;
    int references = (int)memory_word(pointer - 2 * WORD);
    return references > 0 && memory_word(pointer - WORD) < size - header;
}

/* glibc reaches a thread's variables in a library that was opened with dlopen through a vector of
 * pairs of words. It points at the second pair. The first holds the number of the others, less one.
 */
static bool is_vector_of_thread_locals(Addr start, size_t size)
{
    enum { SPARE_PAIRS = 14 }; /* glibc's DTV_SURPLUS. */
    size_t pairs = size / (2 * WORD);

    return size % (2 * WORD) == 0 && pairs >= SPARE_PAIRS + 2 && memory_word(start) + 2 == pairs;
}

bool interior_pointer_holds(Addr pointer, Addr start, size_t size, unsigned heuristics,
                            Classes *classes)
{
    size_t offset = pointer - start;

    return ((heuristics & HEURISTIC_STD_STRING) && offset == 3 * WORD &&
            is_shared_string(start, size)) ||
           ((heuristics & HEURISTIC_LENGTH_64) && offset == 8 && has_length_prefix(start, size)) ||
           ((heuristics & HEURISTIC_NEW_ARRAY) && has_array_cookie(start, size, offset)) ||
           ((heuristics & HEURISTIC_MULTIPLE_INHERITANCE) &&
            is_base_class(classes, pointer, start)) ||
           (offset == 2 * WORD && is_vector_of_thread_locals(start, size)) ||
           (interior_expects_pascal && is_pascal_data(pointer, start, size));
}
