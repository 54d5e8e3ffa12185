/* C++'s new and delete, for a program whose allocator has its own, as jemalloc and tcmalloc do. The
 * C++ library's call malloc and free, and these do the same. It is a library apart, which the
 * launcher adds only for such a program, since any other may rely on operators of its own.
 *
 * When memory runs out the allocator's operator is called, which runs the new-handler and throws.
 */
#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

#if __SIZEOF_SIZE_T__ == 8
#define SIZE "m"
#else
#define SIZE "j"
#endif

#define ALIGNED "St11align_val_t"
#define NO_THROW "RKSt9nothrow_t"

/* Those of fewer arguments ignore the rest. */
#define NEW(name, symbol, allocation)                                                              \
    __attribute__((visibility("default"))) void *name(size_t size, size_t second,                  \
                                                      size_t third) __asm__(symbol);               \
    void *name(size_t size, size_t second, size_t third)                                           \
    {                                                                                              \
        return allocation ?: ((typeof(name) *)dlsym(RTLD_NEXT, symbol))(size, second, third);      \
    }

#define DELETE(name, symbol)                                                                       \
    __attribute__((visibility("default"))) void name(void *memory) __asm__(symbol);                \
    void name(void *memory)                                                                        \
    {                                                                                              \
        free(memory);                                                                              \
    }

#define FAMILY(kind, new_name, delete_name)                                                        \
    NEW(new_##kind, new_name SIZE, malloc(size))                                                   \
    NEW(new_##kind##_or_null, new_name SIZE NO_THROW, malloc(size))                                \
    NEW(new_aligned_##kind, new_name SIZE ALIGNED, memalign(second, size))                         \
    NEW(new_aligned_##kind##_or_null, new_name SIZE ALIGNED NO_THROW, memalign(second, size))      \
    DELETE(delete_##kind, delete_name)                                                             \
    DELETE(delete_sized_##kind, delete_name SIZE)                                                  \
    DELETE(delete_##kind##_or_null, delete_name NO_THROW)                                          \
    DELETE(delete_aligned_##kind, delete_name ALIGNED)                                             \
    DELETE(delete_sized_aligned_##kind, delete_name SIZE ALIGNED)                                  \
    DELETE(delete_aligned_##kind##_or_null, delete_name ALIGNED NO_THROW)

FAMILY(object, "_Znw", "_ZdlPv")
FAMILY(array, "_Zna", "_ZdaPv")
