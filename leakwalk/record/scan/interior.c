#include "record/scan/interior.h"

#define WORD ((size_t)process->word_bytes)

/* libstdc++'s shared string: a length, a capacity and a count, then the text and its NUL. */
static bool is_shared_string(Process *process, Addr start, size_t size)
{
    size_t capacity = process_word(process, start + WORD);

    return capacity == size - 3 * WORD - 1 && process_word(process, start) <= capacity;
}

static bool has_length_prefix(Process *process, Addr start, size_t size)
{
    ULong length;

    return process->read(process, start, &length, sizeof length) && length == size - sizeof length;
}

/* new[] stores the count before the elements. ARM's ABI stores their size too, first. */
static bool has_array_cookie(Process *process, Addr start, size_t size, size_t offset)
{
    if (offset != WORD && offset != 2 * WORD)
        return false;
    size_t count = process_word(process, start + offset - WORD);
    return count > 0 && (size - offset) % count == 0 &&
           (offset == WORD || process_word(process, start) == (size - offset) / count);
}

static bool is_base_class(Classes *classes, Addr pointer, Addr start)
{
    Process *process = classes->process;
    VirtualTable table =
        classes_look_up(classes, pointer % WORD == 0 ? process_word(process, pointer) : 0);

    return table.class && pointer - table.offset == start;
}

/* Both kinds end their header with a count of references and a length; an array's is one less. With
 * the cmem unit, one more word comes first. */
static bool is_pascal_data(Process *process, Addr pointer, Addr start, size_t size)
{
    size_t header = pointer - start;

    if (header % WORD || header < 2 * WORD || header > 4 * WORD)
        return false;
    int references = (int)process_word(process, pointer - 2 * WORD);
    return references > 0 && process_word(process, pointer - WORD) < size - header;
}

/* glibc reaches a thread's variables in a library that was opened with dlopen through a vector of
 * pairs of words. It points at the second pair. The first holds the number of the others, less one.
 */
static bool is_vector_of_thread_locals(Process *process, Addr start, size_t size)
{
    enum { SPARE_PAIRS = 14 }; /* glibc's DTV_SURPLUS. */
    size_t pairs = size / (2 * WORD);

    return size % (2 * WORD) == 0 && pairs >= SPARE_PAIRS + 2 &&
           process_word(process, start) + 2 == pairs;
}

bool interior_pointer_holds(Addr pointer, Addr start, size_t size, unsigned heuristics,
                            Classes *classes)
{
    Process *process = classes->process;
    size_t offset = pointer - start;

    return ((heuristics & HEURISTIC_STD_STRING) && offset == 3 * WORD &&
            is_shared_string(process, start, size)) ||
           ((heuristics & HEURISTIC_LENGTH_64) && offset == 8 &&
            has_length_prefix(process, start, size)) ||
           ((heuristics & HEURISTIC_NEW_ARRAY) && has_array_cookie(process, start, size, offset)) ||
           ((heuristics & HEURISTIC_MULTIPLE_INHERITANCE) &&
            is_base_class(classes, pointer, start)) ||
           (offset == 2 * WORD && is_vector_of_thread_locals(process, start, size)) ||
           (process->has_pascal && is_pascal_data(process, pointer, start, size));
}
