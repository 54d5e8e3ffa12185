"""Seeded random allocation programs, for comparing leakwalk with massif.

They make no tail calls, and use no C library beyond the allocator.
"""

import random

PRELUDE = """\
#include "testing.h"
#include <malloc.h>
#include <valgrind/valgrind.h>
static void *slots[32];
static char pool[8][4096];
static size_t pooled[8];
static unsigned state = SEED;
OPAQUE static unsigned pick(unsigned count)
{
    state = state * 1103515245 + 12345;
    return (state >> 16) % count;
}
OPAQUE static void *wrapper(size_t size) { void *p = malloc(size); AFTERWARDS(); return p; }
OPAQUE static void *outer_wrapper(size_t size) { void *p = wrapper(size); AFTERWARDS(); return p; }
OPAQUE static void ignored(void) { static void *p; free(p); p = pick(2) ? malloc(48) : NULL; }
"""

STEPS = [
    "free(slots[i]); slots[i] = malloc(SIZE);",
    "free(slots[i]); slots[i] = calloc(2, SIZE);",
    "free(slots[i]); slots[i] = memalign(16, SIZE);",
    "free(slots[i]); slots[i] = wrapper(SIZE);",
    "free(slots[i]); slots[i] = outer_wrapper(SIZE);",
    "slots[i] = realloc(slots[i], SIZE);",
    "free(slots[i]); slots[i] = NULL;",
    "ignored();",
    "if (!pooled[i %= 8]) {{ pooled[i] = SIZE; "
    "VALGRIND_MALLOCLIKE_BLOCK(pool[i], pooled[i], 0, 0); }}",
    "if (pooled[i %= 8]) {{ size_t n = SIZE; "
    "VALGRIND_RESIZEINPLACE_BLOCK(pool[i], pooled[i], n, 0); pooled[i] = n; }}",
    "if (pooled[i %= 8]) {{ VALGRIND_FREELIKE_BLOCK(pool[i], 0); pooled[i] = 0; }}",
]


def generate(seed: int, count: int = 8) -> str:
    rng = random.Random(seed)
    lines = [f"#define SEED {seed}", "#define SIZE (1 + pick(2000))", PRELUDE]
    for index in range(count):
        lines += [f"OPAQUE static void f{index}(void)", "{", "    unsigned i;"]
        steps = rng.sample(STEPS, 4) + [f"f{rng.randrange(index)}();" for _ in range(min(index, 2))]
        rng.shuffle(steps)
        lines += [f"    i = pick(32); if (pick(4)) {{ {step.format()} }}" for step in steps]
        lines += ["    AFTERWARDS();", "}"]
    lines += ["int main(void)", "{", "    ignored(); slots[0] = outer_wrapper(1);"]
    lines += [f"    f{count - 1 - turn % 3}();" for turn in range(8)]
    lines += ["    return 0;", "}"]
    return "\n".join(lines) + "\n"
