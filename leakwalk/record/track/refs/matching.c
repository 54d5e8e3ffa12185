/* Successive shortest paths. Along a path, each acquire takes a release over from the one
 * before. */
#include "record/track/refs/matching.h"

enum { NEVER = __INT_MAX__, NO_ACQUIRE = ~0U };

/* The best path so far that ends with an acquire taking a release. */
typedef struct {
    int gain;
    unsigned release, from;
} Path;

Matching matching_start(Arena *arena, unsigned acquires, unsigned releases)
{
    return (Matching){arena,
                      acquires,
                      releases,
                      NEW_IN(arena, unsigned, acquires),
                      NEW_IN(arena, unsigned, releases),
                      NEW_IN(arena, struct Link, acquires * releases),
                      NEW_IN(arena, int, acquires *acquires)};
}

static int cost_of_handing_over(const Matching *matching, unsigned release, unsigned from,
                                unsigned to)
{
    return matching_link(matching, from, release)->weight -
           matching_link(matching, to, release)->weight;
}

static bool extend_paths(const Matching *matching, Path *paths, unsigned from)
{
    bool has_grown = false;

    for (unsigned release = 0; release < matching->releases; release++) {
        for (unsigned to = 0;
             matching_link(matching, from, release)->paired && to < matching->acquires; to++) {
            int gain = paths[from].gain - cost_of_handing_over(matching, release, from, to);

            if (gain > paths[to].gain) {
                paths[to] = (Path){gain, release, from};
                has_grown = true;
            }
        }
    }
    return has_grown;
}

/* Gives the end of the best path that starts with `release`. */
static unsigned find_path(const Matching *matching, Path *paths, unsigned release)
{
    unsigned best = NO_ACQUIRE;

    for (unsigned acquire = 0; acquire < matching->acquires; acquire++)
        paths[acquire] =
            (Path){matching_link(matching, acquire, release)->weight, release, NO_ACQUIRE};
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (unsigned from = 0; from < matching->acquires; from++)
            has_grown |= extend_paths(matching, paths, from);
    }
    for (unsigned acquire = 0; acquire < matching->acquires; acquire++) {
        if (matching->left[acquire] &&
            (best == NO_ACQUIRE || paths[acquire].gain > paths[best].gain))
            best = acquire;
    }
    CHECK(best != NO_ACQUIRE);
    return best;
}

static void follow_path(Matching *matching, const Path *paths, unsigned end, unsigned release)
{
    unsigned amount = MIN(matching->left[end], matching->wanted[release]);

    for (unsigned acquire = end; paths[acquire].from != NO_ACQUIRE; acquire = paths[acquire].from)
        amount = MIN(amount,
                     matching_link(matching, paths[acquire].from, paths[acquire].release)->paired);
    matching->left[end] -= amount;
    matching->wanted[release] -= amount;
    for (unsigned acquire = end; acquire != NO_ACQUIRE; acquire = paths[acquire].from) {
        matching_link(matching, acquire, paths[acquire].release)->paired += amount;
        if (paths[acquire].from != NO_ACQUIRE)
            matching_link(matching, paths[acquire].from, paths[acquire].release)->paired -= amount;
    }
}

static int cost_of_direct_swap(const Matching *matching, unsigned freed, unsigned used)
{
    int least = freed == used ? 0 : NEVER;

    for (unsigned release = 0; release < matching->releases; release++) {
        if (matching_link(matching, freed, release)->paired)
            least = MIN(least, cost_of_handing_over(matching, release, freed, used));
    }
    return least;
}

/* Floyd and Warshall's method. */
static void find_swaps(Matching *matching)
{
    unsigned count = matching->acquires;

    for (unsigned at = 0; at < count * count; at++)
        matching->swaps[at] = cost_of_direct_swap(matching, at / count, at % count);
    for (unsigned via = 0; via < count; via++) {
        for (unsigned freed = 0; freed < count; freed++) {
            int first = matching_cost_of_swap(matching, freed, via);

            for (unsigned used = 0; first != NEVER && used < count; used++) {
                int second = matching_cost_of_swap(matching, via, used);

                if (second != NEVER &&
                    first + second < matching_cost_of_swap(matching, freed, used))
                    matching->swaps[freed * count + used] = first + second;
            }
        }
    }
}

void matching_solve(Matching *matching)
{
    Path *paths = NEW_IN(matching->arena, Path, matching->acquires);

    for (unsigned release = 0; release < matching->releases; release++) {
        while (matching->wanted[release])
            follow_path(matching, paths, find_path(matching, paths, release), release);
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

int matching_cost_of_pair(const Matching *matching, unsigned acquire, unsigned release)
{
    int least = NEVER;

    for (unsigned other = 0; other < matching->acquires; other++) {
        int swap = matching_cost_of_swap(matching, acquire, other);

        if (matching_link(matching, other, release)->paired && swap != NEVER)
            least = MIN(least, cost_of_handing_over(matching, release, other, acquire) + swap);
    }
    return least;
}
