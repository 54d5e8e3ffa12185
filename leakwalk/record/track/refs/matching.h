/* Maximum-weight matching: gives each release of a reference an acquire, so that the weights of the
 * pairs add up to the most. The acquires that are left over were never released. It also says which
 * other answers are nearly as good. */
#pragma once

#include "core/base/arena.h"

/* Each acquire or release stands for a number of references. */
typedef struct {
    Arena *arena;
    unsigned acquires, releases;
    unsigned *left;   /* By acquire: its references that have no release yet. */
    unsigned *wanted; /* By release: its references that have no acquire yet. */
    struct Link {
        int weight;
        unsigned paired;
    } * links;
    int *swaps;
} Matching;

/* The caller fills in `left`, `wanted` and the weights, which are far below INT_MAX. `left` must
 * add up to no less than `wanted`. */
Matching matching_start(Arena *arena, unsigned acquires, unsigned releases);
void matching_destroy(Matching *matching);

static inline struct Link *matching_link(const Matching *matching, unsigned acquire,
                                         unsigned release)
{
    return &matching->links[acquire * matching->releases + release];
}

/* About O(acquires^2 * (acquires + releases)^2) at worst. */
void matching_solve(Matching *matching);

/* The least weight that is lost if one more of `freed` is left over, and one less of `used`.
 * INT_MAX if that cannot be. */
static inline int matching_cost_of_swap(const Matching *matching, unsigned freed, unsigned used)
{
    return matching->swaps[freed * matching->acquires + used];
}

/* The least that is lost if these two are a pair, and the same acquires are left over. */
int matching_cost_of_pair(const Matching *matching, unsigned acquire, unsigned release);
