/* One line of the program, or one fact about it, that the verdict names. */
#pragma once

#include "core/model/measures.h"

typedef enum {
    FINDING_LOST,     /* Lost many times, or a great deal at once. */
    FINDING_GROWING,  /* Steadily, through the whole run. */
    FINDING_PILED_UP, /* There is much, and it had not levelled off when the work ended. */
    FINDING_PINNED,
    FINDING_UNEXPLAINED, /* Most of what is in RAM is in nothing that is counted. */
    FINDING_KINDS,
} FindingKind;

typedef struct {
    FindingKind kind;
    Resource resource; /* Of the amount. */
    Measure measure;   /* In which it was found. */
    Share amount;      /* Its context is the line's largest stack, or CONTEXT_UNKNOWN. */
    const char *line;  /* As a ranking labels it, or NULL. */
    unsigned stacks;   /* How many stacks end in the line. */
    double per_second; /* How fast it has grown, if steadily. Otherwise 0. */
    char *sentence;
    Array *details; /* Of char *: sentences, such as what holds it. */

    /* Of const char *, interned: the root that holds most of it, and then each link of the chain.
     * NULL if that is not known. */
    Array *holders;
    const char *stored_in; /* The line that stored the pointers to it, if that was tracked. */
    Array *clues;          /* Of Clue, or NULL. */
} Finding;
