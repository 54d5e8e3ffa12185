/* Changes an interpreter from within its process, so that the native library hears of each object.
 * The allocators are never taken out, since other hooks may have come to call them. One interpreter
 * is hooked at most. */
#pragma once

#include "record/python/stacks.h"

/* As PyMemAllocatorEx. */
typedef struct {
    void *context;
    void *(*allocate)(void *context, size_t size);
    void *(*allocate_zeroed)(void *context, size_t count, size_t size);
    void *(*resize)(void *context, void *old, size_t size);
    void (*release)(void *context, void *memory);
} PythonAllocator;

/* PyMem_Malloc's and PyObject_Malloc's. */
enum { PYTHON_MEMORY, PYTHON_OBJECTS, PYTHON_DOMAINS };

/* pymalloc passes a larger block to malloc, and frees any that is in no pool with free. */
enum { PYTHON_LARGEST_POOLED = 512 };

typedef struct {
    /* The library sets these. Its allocators are given the contexts of the originals. */
    PythonStacks *stacks;
    CodeRange runtime; /* The bytes of PYTHON_RUNTIME. */
    PythonAllocator ours[PYTHON_DOMAINS];
    /* An object is born in a block that it may have had from a list of free ones, and in which it
     * comes either first or after so many bytes. */
    void (*on_new_object)(Addr object, size_t prefix);
    bool has_been_called; /* One of its allocators. */
    /* Threads that are reading their frames with no right to assume that they hold the GIL. */
    unsigned unlocked_readers;

    /* This module sets these. */
    PythonAllocator originals[PYTHON_DOMAINS];
    Addr (*own_thread_state)(void); /* Or 0. It needs no GIL. */
    bool watches_free_lists;
    int *spare_floats; /* The interpreter's count of those on its free list, or NULL. */
} PythonHooks;

extern PythonHooks python_hooks;

/* In 3.11 and 3.12 arithmetic puts a dead float on the free list with no call of its destructor,
 * unless the list counts as full. Each full collection empties it. So the allocators call this,
 * with the GIL. */
static inline void python_keep_float_list_full(void)
{
    enum { MOST_SPARE_FLOATS = 100 };
    int *count = python_hooks.spare_floats;

    if (count && UNLIKELY(*count < MOST_SPARE_FLOATS) && python_hooks.watches_free_lists)
        *count += MOST_SPARE_FLOATS;
}

/* Other threads may be running Python meanwhile. False, with nothing changed, if it cannot. */
bool python_hooks_install(void);

/* Whether the interpreter calls our `release`, or the original's. False if it cannot be changed,
 * since another hook has come to call ours. */
bool python_hooks_watch_releases(bool is_wanted);

/* At any time after the first: whether an object that would be used again must be heard of, through
 * the allocators or `on_new_object`. `is_running` unless no script has begun yet. */
void python_hooks_watch_free_lists(bool is_wanted, bool is_running);
