/* Successive shortest paths. A path is a row of rises, each of which takes a fall over from the one
 * before. */
#include "record/track/refs/matching.h"

enum { NEVER = __INT_MAX__, NO_RISE = ~0U };

/* The best path so far that ends with a rise taking a fall. */
typedef struct {
    int gain;
    unsigned fall, from;
} Path;

Matching matching_start(Arena *arena, unsigned rises, unsigned falls)
{
    return (Matching){arena,
                      rises,
                      falls,
                      NEW_IN(arena, unsigned, rises),
                      NEW_IN(arena, unsigned, falls),
                      NEW_IN(arena, struct Link, rises * falls),
                      NEW_IN(arena, int, rises *rises)};
}

static int cost_of_handing_over(const Matching *matching, unsigned fall, unsigned from, unsigned to)
{
    return matching_link(matching, from, fall)->weight - matching_link(matching, to, fall)->weight;
}

static bool extend_paths(const Matching *matching, Path *paths, unsigned from)
{
    bool has_grown = false;

    for (unsigned fall = 0; fall < matching->falls; fall++) {
        for (unsigned to = 0; matching_link(matching, from, fall)->paired && to < matching->rises;
             to++) {
            int gain = paths[from].gain - cost_of_handing_over(matching, fall, from, to);

            if (gain > paths[to].gain) {
                paths[to] = (Path){gain, fall, from};
                has_grown = true;
            }
        }
    }
    return has_grown;
}

/* Gives the end of the best path that starts with `fall`. */
static unsigned find_path(const Matching *matching, Path *paths, unsigned fall)
{
    unsigned best = NO_RISE;

    for (unsigned rise = 0; rise < matching->rises; rise++)
        paths[rise] = (Path){matching_link(matching, rise, fall)->weight, fall, NO_RISE};
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (unsigned from = 0; from < matching->rises; from++)
            has_grown |= extend_paths(matching, paths, from);
    }
    for (unsigned rise = 0; rise < matching->rises; rise++) {
        if (matching->left[rise] && (best == NO_RISE || paths[rise].gain > paths[best].gain))
            best = rise;
    }
    CHECK(best != NO_RISE);
    return best;
}

static void follow_path(Matching *matching, const Path *paths, unsigned end, unsigned fall)
{
    unsigned amount = MIN(matching->left[end], matching->wanted[fall]);

    for (unsigned rise = end; paths[rise].from != NO_RISE; rise = paths[rise].from)
        amount = MIN(amount, matching_link(matching, paths[rise].from, paths[rise].fall)->paired);
    matching->left[end] -= amount;
    matching->wanted[fall] -= amount;
    for (unsigned rise = end; rise != NO_RISE; rise = paths[rise].from) {
        matching_link(matching, rise, paths[rise].fall)->paired += amount;
        if (paths[rise].from != NO_RISE)
            matching_link(matching, paths[rise].from, paths[rise].fall)->paired -= amount;
    }
}

static int *swap_of(const Matching *matching, unsigned freed, unsigned used)
{
    return &matching->swaps[freed * matching->rises + used];
}

static int cost_of_direct_swap(const Matching *matching, unsigned freed, unsigned used)
{
    int least = freed == used ? 0 : NEVER;

    for (unsigned fall = 0; fall < matching->falls; fall++) {
        if (matching_link(matching, freed, fall)->paired)
            least = MIN(least, cost_of_handing_over(matching, fall, freed, used));
    }
    return least;
}

/* Floyd and Warshall's method. */
static void find_swaps(Matching *matching)
{
    for (unsigned freed = 0; freed < matching->rises; freed++) {
        for (unsigned used = 0; used < matching->rises; used++)
            *swap_of(matching, freed, used) = cost_of_direct_swap(matching, freed, used);
    }
    for (unsigned via = 0; via < matching->rises; via++) {
        for (unsigned freed = 0; freed < matching->rises; freed++) {
            int first = *swap_of(matching, freed, via);

            for (unsigned used = 0; first != NEVER && used < matching->rises; used++) {
                int second = *swap_of(matching, via, used);

                if (second != NEVER && first + second < *swap_of(matching, freed, used))
                    *swap_of(matching, freed, used) = first + second;
            }
        }
    }
}

void matching_solve(Matching *matching)
{
    Path *paths = NEW_IN(matching->arena, Path, matching->rises);

    for (unsigned fall = 0; fall < matching->falls; fall++) {
        while (matching->wanted[fall])
            follow_path(matching, paths, find_path(matching, paths, fall), fall);
    }
    arena_free(matching->arena, paths);
    find_swaps(matching);
}

void matching_destroy(Matching *matching)
{
    arena_free(matching->arena, matching->left);
    arena_free(matching->arena, matching->wanted);
    arena_free(matching->arena, matching->links);
    arena_free(matching->arena, matching->swaps);
}

int matching_cost_of_swap(const Matching *matching, unsigned freed, unsigned used)
{
    return *swap_of(matching, freed, used);
}

int matching_cost_of_pair(const Matching *matching, unsigned rise, unsigned fall)
{
    int least = NEVER;

    for (unsigned other = 0; other < matching->rises; other++) {
        if (matching_link(matching, other, fall)->paired &&
            *swap_of(matching, rise, other) != NEVER)
            least = MIN(least, cost_of_handing_over(matching, fall, other, rise) +
                                   *swap_of(matching, rise, other));
    }
    return least;
}
