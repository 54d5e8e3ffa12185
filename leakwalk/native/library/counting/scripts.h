/* The lines of the script that an interpreter is running, for the stacks of its threads. They are
 * numbered from 1, and each is described in the journal as it is met. */
#pragma once

#include "native/library/unwind/unwind.h"
#include "record/python/hooks.h"

/* It never becomes false again. */
static inline bool scripts_are_watched(void)
{
    extern bool scripts_have_started;

    return __atomic_load_n(&scripts_have_started, __ATOMIC_ACQUIRE);
}

/* Tells the observer of an interpreter. `python_hooks` are in place if `is_hooked`. The caller
 * holds the recorder's lock, as for all that follows but scripts_hash. */
void scripts_start(unsigned object, unsigned minor_version, bool is_hooked);

/* For PythonStacks. */
unsigned scripts_number_line(const PythonLine *line);

/* For a new session's journal, after the objects. */
void scripts_describe_all(void);

/* If not, the thread's state is left alone, since it may be one that has been freed. */
bool scripts_may_be_in(const Unwinder *stack);

static inline void scripts_count_reader(int change)
{
    __atomic_add_fetch(&python_hooks.unlocked_readers, change, __ATOMIC_SEQ_CST);
}

static inline PythonTop scripts_top(void)
{
    return python_top(python_hooks.stacks, python_hooks.own_thread_state(), NULL);
}

/* Adds the calling thread's frames to the hash of its C stack. */
static inline ULong scripts_hash(ULong hash, bool holds_gil)
{
    if (!holds_gil)
        scripts_count_reader(1);
    hash = python_stack_hash(python_hooks.stacks, scripts_top(), hash, NULL);
    if (!holds_gil)
        scripts_count_reader(-1);
    return hash;
}

typedef struct {
    unsigned count;
    bool is_whole;
    MixedCall calls[PYTHON_MOST_CALLS];    /* Innermost first, */
    NativeCall natives[UNWIND_MOST_CALLS]; /* as these are. */
} ScriptStack;

/* The calling thread's, which has just been unwound. It lasts until the next call, and is NULL if
 * the thread is running no script. */
const ScriptStack *scripts_stack(const Unwinder *stack);
