#include "record/scan/interior.h"

enum { PAGE = 1 << NUMBERS_PAGE_BITS };

/* A layout also has bit N, from 1 to 3, if a pointer that is N words in holds the block. */
enum { LAYOUT_IS_KNOWN = 1, MOST_WORDS_IN = 3, LAYOUT_HAS_CLASS = 1 << 4 };

#define WORD ((size_t)process->word_bytes)

typedef struct {
    size_t size, word;
    Addr first, second; /* Its words, or 0 past its end. */
    ULong as_64_bits;   /* Its first 8 bytes. */
} Header;

/* libstdc++'s shared string: a length, a capacity and a count, then the text and its NUL. */
static bool is_shared_string(const Header *header)
{
    return header->second == header->size - 3 * header->word - 1 && header->first <= header->second;
}

/* new[] stores the count before the elements. */
static bool has_array_cookie(const Header *header)
{
    return header->first && (header->size - header->word) % header->first == 0;
}

/* ARM's ABI stores their size too, first. */
static bool has_arm_array_cookie(const Header *header)
{
    size_t bytes = header->size - 2 * header->word;

    return header->second && bytes % header->second == 0 && header->first == bytes / header->second;
}

/* glibc reaches a thread's variables in a library that was opened with dlopen through a vector of
 * pairs of words. It points at the second pair. The first holds the number of the others, less one.
 */
static bool is_vector_of_thread_locals(const Header *header)
{
    enum { SPARE_PAIRS = 14 }; /* glibc's DTV_SURPLUS. */
    size_t pairs = header->size / (2 * header->word);

    return header->size % (2 * header->word) == 0 && pairs >= SPARE_PAIRS + 2 &&
           header->first + 2 == pairs;
}

/* An object that has a virtual table anywhere starts with one. */
static uint8_t layout_of(const Interiors *interiors, const uint8_t *bytes, size_t size)
{
    size_t word = interiors->classes->process->word_bytes;
    Header header = {size, word, size >= word ? word_from(bytes, word) : 0,
                     size >= 2 * word ? word_from(bytes + word, word) : 0, 0};
    unsigned heuristics = interiors->heuristics;
    unsigned layout = LAYOUT_IS_KNOWN | is_vector_of_thread_locals(&header) << 2;

    memcpy(&header.as_64_bits, bytes, size >= sizeof(ULong) ? sizeof(ULong) : 0);
    if (heuristics & HEURISTIC_STD_STRING)
        layout |= is_shared_string(&header) << 3;
    if (heuristics & HEURISTIC_LENGTH_64)
        layout |= (header.as_64_bits == size - sizeof(ULong)) << sizeof(ULong) / word;
    if (heuristics & HEURISTIC_NEW_ARRAY)
        layout |= has_array_cookie(&header) << 1 | has_arm_array_cookie(&header) << 2;
    if (heuristics & HEURISTIC_MULTIPLE_INHERITANCE &&
        classes_look_up(interiors->classes, header.first).class)
        layout |= LAYOUT_HAS_CLASS;
    return layout;
}

/* For some blocks that start in one page. False if they cannot be read. */
static bool read_layouts(Interiors *interiors, Addr page, NodeId first, NodeId end)
{
    const BlockNumbers *numbers = interiors->numbers;
    const NumberedBlock *blocks = numbers->blocks;
    Process *process = numbers->process;
    size_t from = blocks[first].offset;
    size_t to = blocks[end - 1].offset + MIN((size_t)blocks[end - 1].size, 2 * WORD);
    static uint8_t bytes[PAGE + 2 * sizeof(ULong)];

    if (!process->read(process, page + from, bytes + from, to - from))
        return false;
    for (NodeId block = first; block < end; block++)
        interiors->layouts[block] =
            layout_of(interiors, bytes + blocks[block].offset,
                      numbers_size(numbers, block, page + blocks[block].offset));
    return true;
}

/* Each read of another process is a system call, so a block's neighbours are read with it. */
static unsigned layout_at(Interiors *interiors, NodeId block, Addr start)
{
    if (UNLIKELY(!interiors->layouts[block])) {
        const unsigned *counts = numbers_of_page(interiors->numbers, start);
        Addr page = ROUND_DOWN(start, PAGE);

        if (!read_layouts(interiors, page, counts[0], counts[1]) &&
            !read_layouts(interiors, page, block, block + 1))
            interiors->layouts[block] = LAYOUT_IS_KNOWN;
    }
    return interiors->layouts[block];
}

static bool is_base_class(Classes *classes, Addr pointer, Addr start)
{
    VirtualTable table = classes_look_up(classes, process_word(classes->process, pointer));

    return table.class && pointer - table.offset == start;
}

/* Both kinds end their header with a count of references and a length; an array's is one less. With
 * the cmem unit, one more word comes first. */
static bool is_pascal_data(Process *process, Addr pointer, Addr start, size_t size)
{
    size_t header = pointer - start;

    if (header < 2 * WORD || header > 4 * WORD)
        return false;
    int references = (int)process_word(process, pointer - 2 * WORD);
    return references > 0 && process_word(process, pointer - WORD) < size - header;
}

bool interior_pointer_holds(Interiors *interiors, NodeId block, Addr start, Addr pointer)
{
    Process *process = interiors->classes->process;
    size_t offset = pointer - start;

    if (offset & (WORD - 1))
        return false;

    unsigned layout = layout_at(interiors, block, start);

    return (offset <= MOST_WORDS_IN * WORD && layout >> offset / WORD & 1) ||
           (layout & LAYOUT_HAS_CLASS && is_base_class(interiors->classes, pointer, start)) ||
           (process->has_pascal && is_pascal_data(process, pointer, start,
                                                  numbers_size(interiors->numbers, block, start)));
}
