/* Decides from a few of its calls whether a function passes its caller's size down.
 *
 * Nothing says which argument is the size, so each is a guess, and so is the product of each two
 * neighbours. One call that does not fit a guess rules it out. A guess is proven once the block's
 * size has followed it to another value: a single size proves nothing, since the register may be
 * left over from another call. */
#pragma once

#include "core/base/types.h"

enum { SIGHTING_ARGUMENTS = 7, EVIDENCE_GUESSES = 2 * SIGHTING_ARGUMENTS - 1 };

/* The most that a wrapper may add to a size, for a header, a guard or alignment. */
enum { WRAPPER_MOST_ADDED = 256 };

/* One call, in which the function allocated a block and returned a pointer into it. */
typedef struct {
    Addr arguments[SIGHTING_ARGUMENTS]; /* Every word that may be one. */
    size_t size;                        /* Of the block. */
    size_t offset;                      /* Of the result in the block. */
    size_t zeros; /* The bytes at the result that are 0, counted up to WRAPPER_MOST_ADDED. */
} Sighting;

typedef struct {
    size_t least, most;
} Spread;

/* A zeroed one has seen nothing. */
typedef struct {
    unsigned sightings;
    unsigned ruled_out; /* A bit for each guess. */
    Spread asked[EVIDENCE_GUESSES], added[EVIDENCE_GUESSES];
} Evidence;

void evidence_add(Evidence *evidence, const Sighting *sighting);

/* Each gives a bit for each guess. With no guess possible, the function picks the size itself. */
unsigned evidence_possible(const Evidence *evidence);
unsigned evidence_proven(const Evidence *evidence);
