#include "valgrind/track/lifter.h"

#include "record/process/memory.h"
#include "valgrind/arch/lifting.h"
#include "valgrind/platform/ir.h"

typedef struct {
    IrReader read;
    void *data;
} Reader;

static VG_MINIMAL_JMP_BUF(giving_up);

static Bool never_chase(void *reader, Addr address)
{
    (void)reader, (void)address;
    return False;
}

static UInt needs_no_check(void *reader, VexRegisterUpdates *updates,
                           const VexGuestExtents *extents)
{
    (void)reader, (void)extents;
    *updates = VexRegUpdSpAtMemAccess;
    return 0;
}

/* No jump leads to a conditional Thumb instruction, but VEX allows for that. */
static Bool start_unconditional(void *reader, IRSB *code)
{
    (void)reader;
    if (ARCH_IT_STATE >= 0)
        ir_put(code, ARCH_IT_STATE, ir_word(0));
    return False;
}

static IRSB *pass_to_reader(void *reader, IRSB *code, const VexGuestLayout *layout,
                            const VexGuestExtents *extents, const VexArchInfo *host,
                            IRType guest_word, IRType host_word)
{
    (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    ((Reader *)reader)->read(code, ((Reader *)reader)->data);
    return code;
}

/* The compiler's own longjmp, which some targets use, cannot share a function with its setjmp. */
__attribute__((noinline, noreturn)) static void give_up(void)
{
    VG_MINIMAL_LONGJMP(giving_up);
}

static void log_nothing(const HChar *text, SizeT length)
{
    (void)text, (void)length;
}

__attribute__((noinline)) static void attempt(VexTranslateArgs *arguments)
{
    VexTranslateResult result;
    VexRegisterUpdates updates = VexRegUpd_INVALID;

    if (VG_MINIMAL_SETJMP(giving_up) == 0)
        LibVEX_FrontEnd(arguments, &result, &updates);
}

/* VEX reads on until a jump, and looks back a little. It gets a copy, so that it cannot run off the
 * end of a mapping. NULL if there is no code. */
static const UChar *copy_of_code(Addr address)
{
    enum { BEFORE = 32, AFTER = 2400 };
    static UChar copy[BEFORE + AFTER] __attribute__((aligned(4)));
    const NSegment *segment = VG_(am_find_nsegment)(address);
    Addr origin = ROUND_DOWN(address, 4) - BEFORE;

    if (!segment || !segment->hasX || !segment->hasR)
        return NULL;
    Addr first = MAX(origin, segment->start);
    Addr last = MIN(origin + sizeof copy - 1, segment->end);

    VG_(memset)(copy, 0, sizeof copy);
    return memory_read(first, copy + (first - origin), last + 1 - first) ? copy + (address - origin)
                                                                         : NULL;
}

void lifter_read(Addr address, IrReader read, void *data)
{
    VexGuestExtents extents;
    VexTranslateArgs arguments = {.callback_opaque = &(Reader){read, data},
                                  .guest_bytes = copy_of_code(address),
                                  .guest_bytes_addr = address,
                                  .chase_into_ok = never_chase,
                                  .guest_extents = &extents,
                                  .instrument1 = pass_to_reader,
                                  .needs_self_check = needs_no_check,
                                  .preamble_function = start_unconditional,
                                  .disp_cp_xassisted = &extents}; /* It only must not be NULL. */
    __typeof__(vex_failure_exit) usual_exit = vex_failure_exit;
    __typeof__(vex_log_bytes) usual_log = vex_log_bytes;

    if (!arguments.guest_bytes)
        return;
    VG_(machine_get_VexArchInfo)(&arguments.arch_guest, &arguments.archinfo_guest);
    arguments.arch_host = arguments.arch_guest;
    arguments.archinfo_host = arguments.archinfo_guest;
    LibVEX_default_VexAbiInfo(&arguments.abiinfo_both);
    arguments.abiinfo_both.guest_stack_redzone_size = VG_STACK_REDZONE_SZB;
    arguments.abiinfo_both.guest_amd64_assume_fs_is_const = True;
    arguments.abiinfo_both.guest_amd64_assume_gs_is_const = True;

    /* What follows a call that never returns may be data, on which VEX can fail an assertion. */
    vex_failure_exit = give_up;
    vex_log_bytes = log_nothing;
    attempt(&arguments);
    vex_failure_exit = usual_exit;
    vex_log_bytes = usual_log;
}
