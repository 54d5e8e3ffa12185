/* The ways in which a profile counts what each context has. */
#pragma once

#include "core/model/leak_kinds.h"
#include "core/model/resources.h"

typedef enum {
    MEASURE_LIVE,
    MEASURE_PEAK,
    MEASURE_TOTAL,      /* Allocated through the whole run. */
    MEASURE_TEMPORARY,  /* The part of that which was freed before the next allocation. */
    MEASURE_FREED,      /* Through the whole run, and charged to the context that freed. */
    MEASURE_FIRST_KIND, /* One for each LeakKind. */
    MEASURE_LEAKED = MEASURE_FIRST_KIND + LEAK_KINDS, /* Definitely and indirectly lost together. */
    MEASURE_PINNED, /* Free memory that the program's allocator cannot give back, charged to the
                       blocks that are in the way. Only where that allocator runs. */
    MEASURE_FIRST_RESOURCE, /* One for each Resource but the heap: what is live of it. */
    MEASURES = MEASURE_FIRST_RESOURCE + RESOURCES - RESOURCE_FIRST_OTHER,
} Measure;

typedef struct {
    const char *name;    /* In options and the profile file. */
    const char *meaning; /* A phrase to follow an amount. */
    const char *event;   /* In execution trees. */
} MeasureNames;

MeasureNames measure_names(Measure measure);

/* The resource whose unit a measure is in. */
static inline Resource measure_resource(Measure measure)
{
    return measure < MEASURE_FIRST_RESOURCE
               ? RESOURCE_HEAP
               : RESOURCE_FIRST_OTHER + (measure - MEASURE_FIRST_RESOURCE);
}

/* The measure of what is live of a resource. */
static inline Measure measure_of(Resource resource)
{
    return resource == RESOURCE_HEAP ? MEASURE_LIVE
                                     : MEASURE_FIRST_RESOURCE + (resource - RESOURCE_FIRST_OTHER);
}

static inline bool measure_needs_walk(Measure measure)
{
    return measure >= MEASURE_FIRST_KIND && measure <= MEASURE_LEAKED;
}

/* The name of each, in order, and then NULL. */
const char *const *measure_choices(void);
