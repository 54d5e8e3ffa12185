#include "valgrind/confinement/confinement.h"

#include "valgrind/code/loaded.h"
#include "valgrind/confinement/outputs.h"
#include "valgrind/platform/chroot_paths.h"
#include "valgrind/platform/users.h"

/* The call in progress. None of them lets another thread run. */
static Bool is_confining;
static UInt next_user;

/* The user that a call asks to act as, or NO_USER. */
static UInt user_asked_for(UInt number, const UWord *arguments)
{
    switch (number) {
    case ID_CALL(setuid):
    case ID_CALL(setfsuid):
        return arguments[0];
    case ID_CALL(setreuid):
    case ID_CALL(setresuid):
        return arguments[1];
#ifdef __NR_setuid32
    case __NR_setuid:
    case __NR_setfsuid:
        return (Short)arguments[0] == -1 ? NO_USER : (UShort)arguments[0];
    case __NR_setreuid:
    case __NR_setresuid:
        return (Short)arguments[1] == -1 ? NO_USER : (UShort)arguments[1];
#endif
    default:
        return NO_USER;
    }
}

static Bool changes_root(UInt number, const UWord *arguments)
{
    return number == __NR_chroot || number == __NR_pivot_root || number == __NR_setns ||
           (number == __NR_unshare && (arguments[0] & VKI_CLONE_NEWNS));
}

static Bool makes_pid_namespace(UInt number, const UWord *arguments)
{
    enum { NEW_PID_NAMESPACE = 0x20000000 };

    return (number == __NR_clone || number == __NR_unshare) && (arguments[0] & NEW_PID_NAMESPACE);
}

static Bool drops_rights(UInt number)
{
    enum { LANDLOCK_RESTRICT_SELF = 446 }; /* On every target. */

    return number == __NR_capset || number == LANDLOCK_RESTRICT_SELF;
}

/* An object's file is otherwise read when its code first runs, and newer Valgrinds read its debug
 * info only when an address in it is first described. */
static void describe_loaded_objects(void)
{
    Int count;
    Addr *starts = VG_(get_segment_starts)(SkFileC, &count);

    for (Int i = 0; i < count; i++) {
        const CodeObject *object = object_at(starts[i]);
        const LoadedCode *code = object ? object->host : NULL;

        if (code && code->debug_info)
            VG_(describe_IP)(code->epoch, code->text_start, NULL);
    }
    VG_(free)(starts);
}

static Bool has_begun;

Bool confinement_has_begun(void)
{
    return has_begun;
}

static Bool adds_filter(UInt number, const UWord *arguments)
{
    return number == __NR_seccomp || (number == __NR_prctl && arguments[0] == VKI_PR_SET_SECCOMP);
}

Bool confinement_before_syscall(UInt number, const UWord *arguments)
{
    UInt user = user_asked_for(number, arguments);
    Bool moves = changes_root(number, arguments);

    /* Its processes may mount a /proc of their own. */
    if (makes_pid_namespace(number, arguments))
        paths_keep_root();
    next_user = user == 0 || user == NO_USER || user == effective_user() ? NO_USER : user;
    is_confining = next_user != NO_USER || moves || drops_rights(number);
    has_begun |= is_confining || adds_filter(number, arguments);
    if (!is_confining)
        return False;
    if (moves)
        paths_keep_root();
    describe_loaded_objects();
    outputs_hold(next_user);
    return True;
}

void confinement_after_syscall(void)
{
    if (is_confining)
        outputs_settle(next_user);
    is_confining = False;
}
