/* The things that a process can have more and more of, and the units that they are counted in.
 *
 * A Share serves them all. For memory it has bytes, and the number of blocks or mappings. For
 * threads and descriptors, both its fields hold their number. */
#pragma once

#include "core/model/shares.h"

typedef enum {
    RESOURCE_HEAP,
    RESOURCE_ANONYMOUS,   /* Mappings of no file, but for thread stacks and an allocator's own. */
    RESOURCE_FILES,       /* Mappings of files, but for those that the program starts with. */
    RESOURCE_THREADS,     /* That have ended, and are neither joined nor detached. */
    RESOURCE_DESCRIPTORS, /* That are open, but for those that the program starts with. */
    RESOURCES,
    RESOURCE_FIRST_OTHER = RESOURCE_ANONYMOUS,
} Resource;

typedef struct {
    const char *name;  /* In the profile file. But for the heap's, it is also a measure's. */
    const char *item;  /* What is counted, such as "block". */
    const char *state; /* A phrase to follow an amount, such as "open". */
    bool has_bytes;
} ResourceNames;

extern const ResourceNames resource_names[RESOURCES];

/* "1,024 B in 2 mappings" or "3 threads", for as long as text_brief's lasts. */
#define text_amount(resource, share) (brief_amount(resource, share).text)
BriefText brief_amount(Resource resource, Share share);

/* What follows the first of a share's numbers: "B", or a word such as "threads". */
#define text_unit(resource, number) (brief_unit(resource, number).text)
BriefText brief_unit(Resource resource, Long number);
