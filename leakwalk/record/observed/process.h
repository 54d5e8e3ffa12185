/* A process, as a scan sees it: a value that gives its blocks, its memory and its roots. It can be
 * the process that we run in, another one, or a made-up one. So its addresses are never
 * dereferenced, and its words need not have our size, though its addresses must fit in ours.
 *
 * Memory comes in runs of bytes, so that reading a word costs no call. */
#pragma once

#include "core/graph/sink.h"
#include "record/blocks/all_blocks.h"
#include "record/process/process.h"

typedef struct Process Process;

/* `bytes` stand for those at `start`, and last until it returns. */
typedef void (*BytesVisitor)(Addr start, const uint8_t *bytes, size_t count, void *data);

/* The bytes that stand for [start, end). */
typedef struct {
    Addr start, end;
    const uint8_t *bytes;
} Window;

/* A stretch of memory through which the program can reach its heap. It may not all be readable. */
typedef struct {
    Addr start, end;
    const void *registers; /* Or NULL. If not, the area is these bytes, and starts at 0. */
} RootArea;

typedef void (*AreaVisitor)(RootArea *area, void *data);

struct Process {
    unsigned word_bytes; /* 4 or 8. */
    bool has_python;     /* CPython's objects are among its blocks. */
    bool has_pascal;     /* Free Pascal's strings and arrays are. */

    /* In order of address, with no two overlapping, and the same ones all through a scan. A block
     * whose site is 0 has no stack. */
    void (*each_block)(Process *process, Arena *arena, InnerBlockVisitor visit, void *data);
    bool (*block_holding)(Process *process, Addr address, Block *block);
    Epoch (*epoch_of)(const Block *block);

    /* False, without a fault, unless all of it can be read. */
    bool (*read)(Process *process, Addr start, void *copy, size_t count);

    /* Private memory of no file, from an address on, which lasts until the next call. It is empty
     * if there is none at that address. */
    Window (*window_at)(Process *process, Addr address);

    /* Visits the readable parts of [start, end) that the program may have written, lowest first.
     * The rest holds no pointer, and reading it could make it resident. */
    void (*each_written_run)(Process *process, Arena *arena, Addr start, Addr end,
                             BytesVisitor visit, void *data);

    /* Whether an address is readable, and in the file of a loaded object. `same` is set to a range
     * around it that has the same answer. */
    bool (*is_in_object)(Process *process, Addr address, AddressRange *same);

    void (*each_root_area)(Process *process, Arena *arena, AreaVisitor visit, void *data);

    /* The root that a word belongs to, and what debug info calls the word or NULL. False if it is a
     * constant, and no pointer. An area's words are asked about in order of address. */
    bool (*describe_word)(RootArea *area, Addr address, Addr value, Root *root,
                          const char **variable);

    /* Can be NULL. It may change the origin of a block that has no stack. Unless they are NULL, the
     * bytes are all of the block's. */
    void (*describe_block)(Process *process, const Block *block, const uint8_t *bytes,
                           Origin *origin);

    /* Needed with `has_python`. The first gives the address of a symbol that it exports, or 0.
     * The second opens a regular file as the process would find it, to read, or is negative. */
    Addr (*find_symbol)(const char *name);
    int (*open_file)(const char *path);

    /* What tracking knows. The first follows the sink's latest block. Both can be NULL. */
    void (*add_notes)(const Block *block, GraphSink *sink);
    ContextId (*stored_in)(Addr word);
};

/* Every target is little-endian. */
static inline Addr word_from(const uint8_t *bytes, unsigned word_bytes)
{
    typedef uint32_t __attribute__((aligned(1), may_alias)) Narrow;
    typedef Addr __attribute__((aligned(1), may_alias)) Wide;

    return word_bytes == 4 ? *(const Narrow *)bytes : *(const Wide *)bytes;
}

/* 0 if it cannot be read. */
static inline Addr process_word(Process *process, Addr address)
{
    Addr word = 0;

    return process->read(process, address, &word, process->word_bytes) ? word : 0;
}

/* Interned; NULL unless it can be read to its end, within `most` bytes. */
const char *process_string(Process *process, Addr start, size_t most);
