#include "valgrind/watch/pool_handles.h"

#include "record/heap/heap.h"

typedef struct {
    HashNode node; /* Keyed by the handle. */
    const ForeignHeap *heap;
    Addr pool;
    unsigned thread; /* Its serial. Once it has ended, the handle's address may be used again. */
} PoolHandle;

static HashTable handles;

void pool_handles_add(const ForeignHeap *heap, Addr handle, Addr pool)
{
    *HASH_NODE(PoolHandle, handles, handle) =
        (PoolHandle){{handle}, heap, pool, thread_by_id(running_thread_record)->serial};
}

Addr pool_handles_resolve(const ForeignHeap *heap, Addr name)
{
    const PoolHandle *handle = handles.count ? hash_find(&handles, name) : NULL;
    bool is_valid = handle && handle->heap == heap &&
                    handle->thread == thread_by_id(running_thread_record)->serial;

    return is_valid ? handle->pool : name;
}

void pool_handles_remove(const ForeignHeap *heap, Addr pool)
{
    for (unsigned number = handles.count; number-- > 0;) {
        PoolHandle *handle = HASH_AT(PoolHandle, handles, number);

        if (handle->heap == heap && handle->pool == pool) {
            hash_remove(&handles, handle);
            platform_release(handle);
        }
    }
}
