#include "native/library/unwind/rule_finder.h"

#include <errno.h>
#include <link.h>

#include "native/library/unwind/frame_chain.h"
#include "native/library/unwind/signal_returns.h"

/* The code at an entry point makes its calls within so many bytes. It has no frame, and may have no
 * table. Reading ARM's code there could lead into another function, so that is not tried. */
#ifdef __arm__
enum { ENTRY_BYTES = 72, ASKS_AT_ENTRY = false };
#else
enum { ENTRY_BYTES = 160, ASKS_AT_ENTRY = true };
#endif

static Addr entries[2]; /* The program's and the loader's. */
static Addr coroutine_return;

static Addr find_coroutine_return(void)
{
    static ucontext_t context;
    Addr stack[32];
    int programs_errno = errno;

    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&context, rule_finder_init, 0);
    context.uc_stack.ss_sp = NULL;
    errno = programs_errno;
    return machine_coroutine_return(&context);
}

void rule_finder_init(void)
{
    Addr loader = _r_debug.r_ldbase;

    entries[0] = loaded_program_entry();
    entries[1] = loader ? loader + ((const ElfW(Ehdr) *)loader)->e_entry : 0;
    /* With a shadow stack, makecontext calls map_shadow_stack, which a filter may kill for. */
    if (!machine_has_shadow_stack())
        coroutine_return = find_coroutine_return();
}

/* Code that was interrupted may not have set its frame pointer yet. */
static Rule code_rule(RuleFinder *finder, Addr pc, bool is_interrupted)
{
    /* A call may be the last instruction of its segment. None is shorter than two bytes. */
    if (!loaded_object_at(is_interrupted ? pc : pc - 2, &finder->object))
        return rule_of_kind(is_interrupted ? RULE_UNKNOWN : RULE_GENERATED);
    return object_rule(&finder->scratch, &finder->object, pc, is_interrupted);
}

Rule rule_at_return(RuleFinder *finder, Addr address)
{
    Readable *known = &finder->readable;
    char code[SIGNAL_RETURN_BYTES];

    if (readable_copy(known, code, signal_return_start(address), sizeof code) &&
        signal_return_kind(code) != RULE_NONE)
        return rule_of_kind(signal_return_kind(code));
    if (coroutine_return && address == coroutine_return)
        return rule_of_kind(RULE_COROUTINE);
    if (!machine_follows_call(known, address))
        return rule_of_kind(RULE_NO_CALL);

    bool is_at_entry = address - entries[0] < ENTRY_BYTES || address - entries[1] < ENTRY_BYTES;
    Rule rule = !is_at_entry || ASKS_AT_ENTRY ? code_rule(finder, address, false)
                                              : rule_of_kind(RULE_UNKNOWN);

    if (rule.kind == RULE_FIRST || rule.kind == RULE_GENERATED || rule.return_at)
        return rule;
    if (is_at_entry)
        return rule_of_kind(RULE_FIRST);
    return rule_of_kind(chain_is_at_cgo_call(known, address) ? RULE_CGO : RULE_NO_TABLE);
}

Rule rule_at_interruption(RuleFinder *finder, const Interrupted *place)
{
    return place->is_readable ? code_rule(finder, place->frame.pc, true)
                              : rule_of_kind(RULE_UNKNOWN);
}
