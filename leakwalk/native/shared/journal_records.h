/* The journal: all that the library tells the observer but for amounts. It only grows, so the
 * library never waits for room, and the observer gives back the memory of what it has read.
 *
 * A record is a heading, then fields of 64 bits, then any bytes, padded to a multiple of 8. */
#pragma once

#include "core/base/types.h"

typedef struct {
    uint32_t kind;
    uint32_t size; /* Of the whole record, without its padding. */
} RecordHeading;

enum { JOURNAL_CHUNK_BYTES = 1 << 16, JOURNAL_MOST_FIELDS = 8, JOURNAL_MOST_BYTES = 8192 };
enum { JOURNAL_MOST_SCRIPT_LINES = 1 << 20 };

/* Objects, script lines, nodes and sites are each numbered from 1 in the order of their records. A
 * node is a call in a stack, and the first two stand for the roots of whole and of cut stacks. */
enum { NODE_WHOLE = 1, NODE_CUT, NODE_FIRST_CALL };

/* Each lists its fields. */
typedef enum {
    JOURNAL_NEXT_CHUNK = 1, /* offset */
    JOURNAL_SITE_CHUNK,     /* offset of the next TABLE_CHUNK_RECORDS sites */
    JOURNAL_THREAD_COUNTS,  /* offset */
    JOURNAL_COMMAND,        /* The bytes are the arguments, with spaces between. */

    /* bias, start and end of its code, offset of that in its file, start and end of all its
     * segments, size of its build id. The bytes are the build id, and then its name. */
    JOURNAL_OBJECT,
    JOURNAL_OBJECT_LOADED, /* object, whether it is loaded from now on */
    JOURNAL_NODE,          /* parent, return address, object or 0 */
    JOURNAL_SITE, /* site, node, Allocator. In any order, but none exceeds the last node. */

    JOURNAL_PERF_MAP, /* its size, at the time of the nodes that follow */

    JOURNAL_INTERPRETER, /* object, minor version, whether its frames and objects are seen */
    JOURNAL_SCRIPT_LINE, /* line. The bytes are its function and its path, each with its end. */
    JOURNAL_SCRIPT_NODE, /* parent, script line. It is numbered among the other nodes. */

    JOURNAL_LIVE,   /* site, bytes, blocks: it has changed since the sample before */
    JOURNAL_SAMPLE, /* milliseconds, time, extra bytes, changes and births so far */

    /* The last field of each is the milliseconds. */
    JOURNAL_OPEN,     /* descriptor, node */
    JOURNAL_CLOSE,    /* descriptor */
    JOURNAL_MAP,      /* start, length, node, protection, flags */
    JOURNAL_UNMAP,    /* start, length */
    JOURNAL_REMAP,    /* start, length, node, old start, old length */
    JOURNAL_ALLOW,    /* start, length: some access is allowed from now on */
    JOURNAL_JOINABLE, /* pthread_t, node */
    JOURNAL_CLAIMED,  /* pthread_t: it is being joined or detached */
    JOURNAL_ENDED,    /* pthread_t */

    /* kernel's number, serial, start of the stack, end of its frames, its end, start and end of its
     * control block, and the address of two words that hold the third and the fourth for as long as
     * the stack is there. For the first thread, the fifth is any address in its stack, and the
     * third is 0. */
    JOURNAL_STACK,
    JOURNAL_KINDS,
} RecordKind;

/* The functions that give blocks. */
// clang-format off
#define EACH_ALLOCATOR(X) \
    X(malloc) X(calloc) X(realloc) X(memalign) X(aligned_alloc) X(valloc) X(posix_memalign) \
    X(PyObject_Malloc)
// clang-format on

typedef enum {
#define ALLOCATOR_CONSTANT(name) ALLOCATOR_##name,
    EACH_ALLOCATOR(ALLOCATOR_CONSTANT)
#undef ALLOCATOR_CONSTANT
        ALLOCATORS
} Allocator;

/* The library stops if the observer is so far behind. */
enum { JOURNAL_MOST_UNREAD = 256 << 20 };
