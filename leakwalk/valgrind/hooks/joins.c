#include "valgrind/hooks/joins.h"

#include "record/process/memory.h"
#include "record/resources/mapped.h"
#include "record/resources/unjoined.h"
#include "valgrind/arch/convention.h"
#include "valgrind/code/functions.h"
#include "valgrind/stacks/capture.h"

/* A thread's key is the address in its control block at which clone stores its id. */
typedef struct {
    Addr own_key;
    Addr child_key;
    ContextId creator; /* The stack of its joinable pthread_create, or CONTEXT_UNKNOWN. */
} Joining;

static Joining *joining; /* By thread. */

void joins_init(void)
{
    joining = NEW_ZEROED(Joining, VG_N_THREADS);
}

/* In glibc and uClibc, the third int of the attributes has this flag. In musl it is always clear,
 * but there a detached thread unmaps its control block before it ends. */
static void on_create(Addr attributes)
{
    enum { FLAGS_OFFSET = 2 * sizeof(Int), DETACHED = 1 };
    Int flags = 0;

    if (attributes)
        memory_read(attributes + FLAGS_OFFSET, &flags, sizeof flags);
    joining[VG_(get_running_tid)()].creator = flags & DETACHED ? CONTEXT_UNKNOWN : capture_caller();
}

static void on_claim(Addr handle)
{
    unjoined_note_claim(handle);
}

/* Valgrind may report any of a function's aliases, depending on the symbols that it has. */
static Bool is_named(const HChar *symbol, const HChar *name)
{
    return text_starts_with(symbol, name) &&
           (!symbol[VG_(strlen)(name)] || symbol[VG_(strlen)(name)] == '@');
}

static Bool claims_thread(const HChar *symbol)
{
    static const HChar *const names[] = {"pthread_join",         "pthread_tryjoin_np",
                                         "pthread_timedjoin_np", "pthread_timedjoin_np64",
                                         "pthread_clockjoin_np", "pthread_clockjoin_np64",
                                         "pthread_detach",       "thrd_join",
                                         "thrd_detach"};

    for (UInt i = 0; i < COUNT_OF(names); i++) {
        if (is_named(symbol, names[i]))
            return True;
    }
    return False;
}

IRSB *joins_instrument(Addr code_address, IRSB *original)
{
    Function function = function_at(code_address);

    if (!function.name || function.entry != code_address)
        return original;
    const HChar *symbol = function.name + VG_(strspn)(function.name, "_");
    Bool creates = is_named(symbol, "pthread_create") || is_named(symbol, "pthread_create_2_1");
    if (!creates && !claims_thread(symbol))
        return original;
    IRSB *out = ir_copy_start(original);
    if (creates)
        IR_CALL(out, NULL, on_create, convention_argument(out, 1));
    else
        IR_CALL(out, NULL, on_claim, convention_argument(out, 0));
    return ir_copy_rest(out, original);
}

/* The first three arguments are the same on every target. */
void joins_before_clone(ThreadId parent, const UWord *arguments)
{
    if (!(arguments[0] & VKI_CLONE_THREAD))
        return;
    joining[parent].child_key = arguments[0] & VKI_CLONE_PARENT_SETTID ? arguments[2] : 0;
    mapped_note_stack(arguments[1] - 1);
}

void joins_note_creation(ThreadId parent, ThreadId child)
{
    if (parent == VG_INVALID_THREADID) /* The first thread is announced before joins_init. */
        return;
    Joining *creating = &joining[parent];

    joining[child] = (Joining){.own_key = creating->child_key};
    if (creating->child_key && creating->creator != CONTEXT_UNKNOWN)
        unjoined_note_start(creating->child_key, creating->creator);
    else
        unjoined_forget(creating->child_key, creating->child_key);
    *creating = (Joining){.own_key = creating->own_key};
}

void joins_note_end(ThreadId thread)
{
    unjoined_note_end(joining[thread].own_key);
}
