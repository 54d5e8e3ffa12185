/* Gives each fall of a count a rise, so that the weights of the pairs add up to the most. The rises
 * that are left over are the references that were never released. It also says which other answers
 * are nearly as good. */
#pragma once

#include "core/base/arena.h"

/* A rise or a fall stands for an amount of like ones. */
typedef struct {
    Arena *arena;
    unsigned acquires, releases;
    unsigned *left;   /* Of each rise. */
    unsigned *wanted; /* By each fall. */
    struct Link {
        int weight;
        unsigned paired;
    } * links;
    int *swaps;
} Matching;

/* The caller fills in `left`, `wanted` and the weights, which are far below INT_MAX. The rises must
 * add up to no less than the falls. */
Matching matching_start(Arena *arena, unsigned acquires, unsigned releases);
void matching_destroy(Matching *matching);

static inline struct Link *matching_link(const Matching *matching, unsigned acquire,
                                         unsigned release)
{
    return &matching->links[acquire * matching->releases + release];
}

/* About O(rises^2 * (rises + falls)^2) at worst. */
void matching_solve(Matching *matching);

/* The least weight that is lost if one more of `freed` is left over, and one less of `used`.
 * INT_MAX if that cannot be. */
static inline int matching_cost_of_swap(const Matching *matching, unsigned freed, unsigned used)
{
    return matching->swaps[freed * matching->acquires + used];
}

/* The least that is lost if these two are a pair, and the same rises are left over. */
int matching_cost_of_pair(const Matching *matching, unsigned acquire, unsigned release);
