#include "valgrind/track/lifter.h"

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
    if (ARCH_IT_STATE != ARCH_NO_REGISTER)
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

/* VEX reads on until a jump, so unreadable memory must be further off than its longest block. */
static Bool is_safe_to_read(Addr address)
{
    enum { LONGEST_INSTRUCTION = 20, LOOKS_BACK = 20 };

    return VG_(am_is_valid_for_client)(address, 1, VKI_PROT_EXEC) &&
           program_can_read(address - LOOKS_BACK,
                            LOOKS_BACK +
                                LONGEST_INSTRUCTION * VG_(clo_vex_control).guest_max_insns);
}

void lifter_read(Addr address, IrReader read, void *data)
{
    VexGuestExtents extents;
    VexTranslateArgs arguments = {.callback_opaque = &(Reader){read, data},
                                  .guest_bytes = (const UChar *)address,
                                  .guest_bytes_addr = address,
                                  .chase_into_ok = never_chase,
                                  .guest_extents = &extents,
                                  .instrument1 = pass_to_reader,
                                  .needs_self_check = needs_no_check,
                                  .preamble_function = start_unconditional,
                                  .disp_cp_xassisted = &extents}; /* It only must not be NULL. */
    __typeof__(vex_failure_exit) usual_exit = vex_failure_exit;
    __typeof__(vex_log_bytes) usual_log = vex_log_bytes;

    if (!is_safe_to_read(address))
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
