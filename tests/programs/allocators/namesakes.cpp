/* Functions of the program's own, whose names are like an allocator's. None may have its result
 * cleared, or be taken to allocate or free. Keeps 1001 bytes. */
#include "testing.h"

#include <cstring>
#include <initializer_list>
#include <new>

struct Arena {
};
static char text[64] = "intact";
void *held;

#define GIVES(name)                                                                                \
    extern "C" OPAQUE char *name(size_t)                                                           \
    {                                                                                              \
        USE(text);                                                                                 \
        return text;                                                                               \
    }
#define TAKES(name)                                                                                \
    extern "C" OPAQUE void name(void *block)                                                       \
    {                                                                                              \
        USE(block);                                                                                \
    }

GIVES(tc_new_session)
GIVES(pool_mallocx)
GIVES(default_malloc)
TAKES(tc_free_slots)
TAKES(tc_delete_row)
TAKES(free_list_sized)
TAKES(pool_dallocx)
#ifdef NO_ALLOCATOR
GIVES(tc_malloc)
GIVES(mi_malloc)
#endif

OPAQUE void *operator new(size_t, std::align_val_t, Arena &)
{
    return text;
}

OPAQUE void operator delete(void *block, std::align_val_t, Arena &)
{
    USE(block);
}

int main()
{
    Arena arena;
    char *(*const givers[])(size_t) = {
        tc_new_session, pool_mallocx, default_malloc,
#ifdef NO_ALLOCATOR
        tc_malloc,      mi_malloc,
#endif
    };

    held = malloc(1001);
    for (auto give : givers) {
        USE(give(8));
        USE(give(8));
    }
    USE(operator new(8, std::align_val_t(8), arena));
    for (auto take : {tc_free_slots, tc_delete_row, free_list_sized, pool_dallocx})
        take(held);
    operator delete(held, std::align_val_t(8), arena);
    REQUIRE(strcmp(text, "intact") == 0);
    return 0;
}
