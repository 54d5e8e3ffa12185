#include "valgrind/allocator/direct_entry.h"

#include "core/base/text.h"
#include "valgrind/allocator/heap_calls.h"
#include "valgrind/allocator/replacement.h"
#include "valgrind/arch/convention.h"
#include "valgrind/code/functions.h"
#include "valgrind/code/loaded.h"
#include "valgrind/stacks/capture.h"

/* Each helper gives the function's result, or 0 to have its body run. */

static inline Addr entered_function(void)
{
    return *register_at(running_state, ARCH_IP);
}

static inline SiteId calling_site(void)
{
    return site_for(capture_caller(), entered_function());
}

static UWord fall_through(void)
{
    replacement_note_entry(capture_caller(), entered_function());
    return 0;
}

static UWord enter_malloc(SizeT size)
{
    return heap_allocate(calling_site(), size, 0) ?: fall_through();
}

static UWord enter_calloc(SizeT count, SizeT size)
{
    return __builtin_mul_overflow(count, size, &size) ? fall_through() : enter_malloc(size);
}

static UWord enter_realloc(Addr start, SizeT size)
{
    if (!start)
        return enter_malloc(size);
    return (size ? heap_reallocate(calling_site(), start, size) : 0) ?: fall_through();
}

static UWord enter_reallocarray(Addr start, SizeT count, SizeT size)
{
    return __builtin_mul_overflow(count, size, &size) ? fall_through() : enter_realloc(start, size);
}

static UWord enter_memalign(SizeT alignment, SizeT size)
{
    if (alignment < sizeof(Addr) || (alignment & (alignment - 1)) || !size)
        return fall_through();
    return heap_allocate(calling_site(), size, alignment) ?: fall_through();
}

static UWord enter_aligned_new(SizeT size, SizeT alignment)
{
    return enter_memalign(alignment, size);
}

static UWord enter_posix_memalign(Addr result, SizeT alignment, SizeT size)
{
    (void)result;
    return enter_memalign(alignment, size);
}

static UWord enter_pvalloc(SizeT size)
{
    return enter_memalign(VKI_PAGE_SIZE, VG_PGROUNDUP(size));
}

static void enter_free(Addr start)
{
    if (start && UNLIKELY(heap_ledger.counts_frees || !heap_free(start, CONTEXT_UNKNOWN)))
        heap_free_from(capture_caller(), start);
}

typedef enum { GIVES_POINTER, GIVES_NOTHING, STORES_POINTER } Outcome;

typedef struct {
    const HChar *pattern; /* For the linker's name. */
    void *helper;
    Int arguments;
    Outcome outcome;
} Entry;

static const Entry entries[] = {
    {"malloc", enter_malloc, 1, GIVES_POINTER},
    {"_Zn??", enter_malloc, 1, GIVES_POINTER},
    {"_Zn??RKSt9nothrow_t", enter_malloc, 1, GIVES_POINTER},
    {"_Zn??St11align_val_t*", enter_aligned_new, 2, GIVES_POINTER},
    {"calloc", enter_calloc, 2, GIVES_POINTER},
    {"realloc", enter_realloc, 2, GIVES_POINTER},
    {"reallocarray", enter_reallocarray, 3, GIVES_POINTER},
    {"memalign", enter_memalign, 2, GIVES_POINTER},
    {"aligned_alloc", enter_memalign, 2, GIVES_POINTER},
    {"posix_memalign", enter_posix_memalign, 3, STORES_POINTER},
    {"pvalloc", enter_pvalloc, 1, GIVES_POINTER},
    {"free", enter_free, 1, GIVES_NOTHING},
    {"cfree", enter_free, 1, GIVES_NOTHING},
    {"free_*sized", enter_free, 1, GIVES_NOTHING},
    {"_Zd?Pv*", enter_free, 1, GIVES_NOTHING},
};

/* A replacement's symbol is _vgr<tag>ZU_<soname>_<function>, with no underscore in the soname. */
static const Entry *entry_for(Addr replacement)
{
    const HChar *name = function_at(replacement).name;

    for (Int underscores = 0; name && underscores < 3; underscores++)
        name = (name = VG_(strchr)(name, '_')) ? name + 1 : NULL;
    for (UInt i = 0; name && !VG_(clo_trace_malloc) &&i < COUNT_OF(entries); i++) {
        if (text_matches(name, entries[i].pattern))
            return &entries[i];
    }
    return NULL;
}

static void call_and_return(IRSB *out, const Entry *entry, Addr body)
{
    IRExpr *arguments[4] = {NULL};

    for (Int i = 0; i < entry->arguments; i++)
        arguments[i] = convention_argument(out, i);
    IRDirty *call = ir_call(out, NULL, entry->pattern, entry->helper, arguments);
    IRExpr *result = ir_word(0);

    if (entry->outcome != GIVES_NOTHING) {
        IRExpr *pointer = ir_result(out, call);

        /* A jump to the replacement's own address is not redirected, so it runs the body. */
        ir_jump_if(out, ir_binary(out, WORD_OP(CmpEQ), pointer, ir_word(0)), body);
        if (entry->outcome == STORES_POINTER)
            ir_store(out, arguments[0], 0, pointer);
        else
            result = pointer;
    }
    convention_return(out, result);
}

IRSB *direct_entry_instrument(const VgCallbackClosure *closure, IRSB *original)
{
    const CodeObject *object =
        closure->nraddr != closure->readdr ? object_at(closure->readdr) : NULL;

    if (!object || !object->is_replacement)
        return original;

    IRSB *out = ir_copy_start(original);
    const Entry *entry = entry_for(closure->readdr);

    /* So that nobody takes the body's first instruction to be running here. */
    out->stmts[out->stmts_used - 1]->Ist.IMark.len = 0;
    if (entry) {
        call_and_return(out, entry, closure->readdr);
    } else {
        IR_CALL(out, NULL, fall_through, NULL);
        out->next = ir_word(closure->readdr);
        out->jumpkind = Ijk_Boring;
    }
    return out;
}
