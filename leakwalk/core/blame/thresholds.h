/* All the numbers that decide a finding. docs/verdict.md has the rules that they are part of. */
#pragma once

#include "core/model/resources.h"

enum { KB = 1000, MB = 1000 * KB };

/* In each resource's unit. The least gains keep out the buffers and tables that any program has. */
static const struct {
    Long steady, piled_up;
    Long weight; /* What one unit counts for, in bytes, when findings are ranked. */
} least_gains[RESOURCES] = {
    [RESOURCE_HEAP] = {16 * KB, 256 * KB, 1},  [RESOURCE_ANONYMOUS] = {64 * KB, MB, 1},
    [RESOURCE_FILES] = {64 * KB, MB, 1},       [RESOURCE_THREADS] = {4, 4, MB},
    [RESOURCE_DESCRIPTORS] = {8, 10, 64 * KB},
};

enum {
    PERIODS = 4, /* Of the second half. With more, some would have only one sample. */
    NEARLY = 8,  /* Two amounts are nearly the same if they differ by this part. */
    SLOWING = 4, /* Growth has slowed if it is at this part of its mean rate. */

    /* A gain is no noise if it is this part of the size, or so many times all the falls. A leak
     * gains half of its size, and a random walk of ten steps seldom falls so little. */
    CLEAR_PART_OF_SIZE = 4,
    CLEAR_TIMES_FALLS = 8,
    /* A smaller gain has this part in the last quarter of the work. A leak has half of it there,
     * and a cache that is nearly full has far less. */
    LATE_PART_OF_SMALL_GAIN = 3,
    CLEAR_SAMPLING_ERRORS = 4,
    /* A steady leak shows three eighths of itself between the floors of the second half, so one of
     * this many times the least gain has room for ups and downs. So large a gain under steady work
     * is a fact even if it began late. */
    SHOWN_TIMES_LEAST = 4,
    LEAST_SAMPLED_BLOCKS = 4, /* In a gain, with --sample. */

    /* Steady work adds no more stacks than this part of those that are known, and a few. */
    NEW_STACKS_PART = 16,
    NEW_STACKS_ANYWAY = 4,
    LEAST_PART_OF_WORK = 32, /* That tells anything: half of what lies between two samples. */
    MOST_KEPT_PERCENT = 60,  /* Of what steady work allocates. A loader keeps nearly all. */

    MANY_ITEMS = 8, /* Fewer are no pile, unless they grew as an array that doubles does. */
    ARRAY_RISES = 3,
    MANY_CALLERS = 4, /* Make a function a helper. */
    /* Stacks are grouped by so many calls, whatever --depth is, so that a run and its file agree.
     * Each call costs a look-up of its symbol. */
    GROUPING_DEPTH = 30,

    /* A leak has twice what the second half added. With this many times that, there is a cache too.
     */
    MIXED_TIMES_GAIN = 3,

    /* What may be a job's own data ranks as this part of its size. So does a loss that has stopped,
     * among those that go on. */
    PILE_WEIGHT_PART = 16,
    MOST_OF_A_KIND = 3, /* Findings of one resource that are lost, that grow or that pin. */

    /* Pinned memory is also this many times its blocks' size, and this part of the heap's. */
    LEAST_PINNED = 4 * MB,
    PINNED_TIMES = 4,
    LEAST_PINNING_BLOCKS = 1000, /* Where it is only inferred: one for each page of the least. */
    LEAST_UNEXPLAINED = 16 * MB, /* The recorders' own doubt is a few MB. */
};

/* Piles are first looked for, to note their holders, at so large a heap or after so much work. */
enum { FIRST_LOOK_BYTES = 128 * KB, FIRST_LOOK_WORK = 256 };
