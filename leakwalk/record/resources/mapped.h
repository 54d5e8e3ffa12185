/* Counts the program's own mappings, as RESOURCE_ANONYMOUS and RESOURCE_FILES. Ranges are of whole
 * pages. A mapping that is cut in two counts as two. Each function is O(log mappings) for each
 * mapping that it meets. The caller holds the recorder's lock. */
#pragma once

#include "record/resources/ledgers.h"

typedef struct {
    bool is_of_file;
    bool is_reserved; /* It allows no access, and so is not counted until it does. */
} MappingTraits;

/* Replaces whatever was in the range. What the loader maps for itself is not counted. */
void mapped_add(Addr start, size_t length, ContextId context, MappingTraits traits);

/* The same, but it becomes one with the mapping that ends at `start`, as after mremap or brk. */
void mapped_extend(Addr start, size_t length, ContextId context, MappingTraits traits);

void mapped_remove(Addr start, size_t length);

/* After an mprotect that allows some access. */
void mapped_make_accessible(Addr start, size_t length);

/* A thread starts with its stack at this address. The C library reserves a stack before it makes it
 * accessible, and keeps it for later threads, so such a mapping is no line's fault. */
void mapped_note_stack(Addr address);
