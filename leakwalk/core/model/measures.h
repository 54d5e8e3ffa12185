/* The ways in which a profile counts the bytes of each context. */
#pragma once

#include "core/model/leak_kinds.h"

typedef enum {
    MEASURE_LIVE,
    MEASURE_PEAK,
    MEASURE_TOTAL,      /* Allocated through the whole run. */
    MEASURE_TEMPORARY,  /* The part of that which was freed before the next allocation. */
    MEASURE_FREED,      /* Through the whole run, and charged to the context that freed. */
    MEASURE_FIRST_KIND, /* One for each LeakKind. */
    MEASURE_LEAKED = MEASURE_FIRST_KIND + LEAK_KINDS, /* Definitely and indirectly lost together. */
    MEASURES,
} Measure;

typedef struct {
    const char *name;    /* In options and the profile file. */
    const char *meaning; /* A phrase to follow "bytes". */
    const char *event;   /* In execution trees. */
} MeasureNames;

MeasureNames measure_names(Measure measure);

/* The name of each, in order, and then NULL. */
const char *const *measure_choices(void);
