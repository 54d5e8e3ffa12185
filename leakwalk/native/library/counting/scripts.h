/* The lines of the script that an interpreter is running, for the stacks of its threads. They are
 * numbered from 1, and each is described in the journal as it is met. */
#pragma once

#include "native/library/unwind/unwind.h"
#include "native/shared/cell_layout.h"
#include "record/ledger/sites.h"
#include "record/python/hooks.h"

/* It never becomes false again. */
static inline bool scripts_are_watched(void)
{
    extern bool scripts_have_started;

    return __atomic_load_n(&scripts_have_started, __ATOMIC_ACQUIRE);
}

/* Comes before any hook is put in place. False if there is no memory. */
bool scripts_prepare(void);

/* Tells the observer of an interpreter. `python_hooks` are in place if `is_hooked`. The caller
 * holds the recorder's lock, as for the next two. */
void scripts_start(unsigned object, unsigned minor_version, bool is_hooked);

/* For PythonStacks. */
unsigned scripts_number_line(const PythonLine *line);

/* For a new session's journal, after the objects. */
void scripts_describe_all(void);

/* The lowest bits of an outline. */
enum {
    OUTLINE_IS_MADE = 1,
    OUTLINE_MAY_HAVE_SCRIPT = 2, /* If not, its thread's state may be one that has been freed. */
    OUTLINE_NEEDS_SCRIPT = 4,    /* It leaves out the frames that a script's would replace. */
    OUTLINE_FLAG_BITS = 3,
};

/* A hash of what a C stack adds to a script's frames. It is never 0. */
Addr scripts_outline(const Unwinder *stack);

static inline void scripts_count_reader(int change)
{
    __atomic_add_fetch(&python_hooks.unlocked_readers, change, __ATOMIC_SEQ_CST);
}

static inline PythonTop scripts_top(void)
{
    return python_top(python_hooks.stacks, python_hooks.own_thread_state(), NULL);
}

/* Of the calling thread's whole stack, or 0 if the outline does not say enough. */
static inline ULong scripts_hash(Addr outline, bool holds_gil)
{
    if (!(outline & OUTLINE_MAY_HAVE_SCRIPT))
        return outline;
    if (!holds_gil)
        scripts_count_reader(1);

    PythonTop top = scripts_top();
    ULong hash = python_stack_hash(python_hooks.stacks, top, outline, NULL);

    if (!holds_gil)
        scripts_count_reader(-1);
    return top.frame || !(outline & OUTLINE_NEEDS_SCRIPT) ? hash : 0;
}

/* The sites of such hashes. All threads share them, since a script has far more stacks than a C
 * program, and its threads mostly have the same. An entry has a hash's lower bits above a site. */
enum { KNOWN_SET_BITS = 16, KNOWN_WAYS = 4 };

typedef ULong KnownSite __attribute__((aligned(8)));
extern KnownSite *scripts_known_sites;

static inline KnownSite *scripts_known_set(ULong hash)
{
    return &scripts_known_sites[KNOWN_WAYS * hash_place(hash, KNOWN_SET_BITS)];
}

/* 0 if it is not there. */
static inline SiteId scripts_known_site(ULong hash)
{
    const KnownSite *set = scripts_known_set(hash);

    for (unsigned way = 0; way < KNOWN_WAYS; way++) {
        ULong site = __atomic_load_n(&set[way], __ATOMIC_ACQUIRE) ^ hash << CELL_SITE_BITS;

        if (LIKELY(site >> CELL_SITE_BITS == 0))
            return (SiteId)site;
    }
    return 0;
}

/* It may push another out. */
void scripts_keep_site(ULong hash, SiteId site);

typedef struct {
    unsigned count;
    bool is_whole;
    MixedCall calls[PYTHON_MOST_CALLS];    /* Innermost first, */
    NativeCall natives[UNWIND_MOST_CALLS]; /* as these are. */
} ScriptStack;

/* The calling thread's, which has just been unwound. NULL if it is running no script. The caller
 * holds the recorder's lock for as long as it uses that. */
const ScriptStack *scripts_stack(const Unwinder *stack);
