/* What each loaded object provides of the malloc family. */
#pragma once

#include "valgrind/code/loaded.h"

typedef enum {
    NAME_MALLOC,
    NAME_FREE,
    NAME_CALLOC,
    NAME_REALLOC,
    NAME_REALLOCARRAY,
    NAME_MEMALIGN,
    NAME_ALIGNED_ALLOC,
    NAME_POSIX_MEMALIGN,
    NAME_VALLOC,
    NAME_PVALLOC,
    NAME_USABLE_SIZE,
    NAME_TRIM,
    NAME_STATS,
    NAME_INFO,
    NAME_MALLINFO,
    NAME_MALLINFO2,
    NAMES_IN_FAMILY,
    NAME_ERRNO_LOCATION = NAMES_IN_FAMILY,
    NAME_FPRINTF,
    NAME_DPRINTF,
    NAME_START_MAIN,   /* Only a C library has it. */
    NAME_MUSLS_LINKER, /* Only musl has it. */
    NAME_COUNT,
} ProvidedName;

extern const HChar *const provided_names[NAME_COUNT + 1];

typedef struct {
    const CodeObject *object;
    Addr entries[NAME_COUNT]; /* 0 for a function that it lacks. */
    Bool has_operators;       /* C++'s new or delete. */
    /* Valgrind reads no symbols for a file that is loaded a second time, as by dlmopen. The entries
     * of such a copy come from the first. */
    Bool is_copy;
} Provider;

/* For the object at an address. Where there is none, it provides nothing.
 * O(symbols) the first time for each object, and then O(log objects). */
const Provider *provider_at(Addr address);

/* Whether a symbol is that of a global operator new or delete, other than a placement one. */
Bool is_operator_new(const HChar *symbol);
Bool is_operator_delete(const HChar *symbol);

static inline Bool provider_is_musl(const Provider *provider)
{
    return provider->entries[NAME_MUSLS_LINKER] != 0;
}

static inline Bool provider_is_c_library(const Provider *provider)
{
    return provider->entries[NAME_START_MAIN] != 0;
}
