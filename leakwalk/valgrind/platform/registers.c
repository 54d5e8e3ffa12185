#include "valgrind/platform/registers.h"

GuestState *running_state;

/* The tool interface only copies registers in and out, which is too slow for every allocation, and
 * VEX cannot hand the state to a helper on ARM. The state is near the start of the core's record of
 * the thread, whose layout is private: so write a mark through the interface, and look for it. */
static SizeT find_state_offset(ThreadId thread)
{
    enum { SEARCHED_BYTES = 4096 };
    static const HChar mark[] = "leakwalk";
    const UChar *record = VG_(get_ThreadState)(thread);

    VG_(set_shadow_regs_area)(thread, 1, 0, sizeof mark, (const UChar *)mark);
    for (SizeT offset = 0; offset < SEARCHED_BYTES; offset += sizeof(UWord)) {
        if (VG_(memcmp)(record + offset + TOOL_REGISTERS_OFFSET, mark, sizeof mark) == 0)
            return offset;
    }
    VG_(tool_panic)("cannot find the guest state in this version of Valgrind");
}

GuestState *state_of(ThreadId thread)
{
    static SizeT offset;

    if (UNLIKELY(!offset))
        offset = find_state_offset(thread);
    return (GuestState *)((UChar *)VG_(get_ThreadState)(thread) + offset);
}
