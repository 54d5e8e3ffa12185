/* A thread's registers, and three of our own that nearly every superblock uses. Ours are in the
 * first shadow of the guest state, which one instruction reaches on every host.
 *
 * They are valid only while the thread runs generated code: they are loaded before that and saved
 * after. So it does no harm that signal frames and clone copy them. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

typedef struct {
    struct Frame *top;   /* Of the shadow stack. */
    struct Frame *limit; /* A call at or above it needs a helper first. */
    UWord instructions;  /* Executed in this time slice. */
} ToolRegisters;

typedef struct {
    VexGuestArchState guest;
    ToolRegisters tool;
} GuestState;

#define TOOL_REGISTERS_OFFSET offsetof(GuestState, tool)
#define TOOL_REGISTER(member) offsetof(GuestState, tool.member)

/* The state of the thread that is in generated code, which is what a helper needs. Else NULL. */
extern GuestState *running_state;

GuestState *state_of(ThreadId thread);

static inline UWord *register_at(GuestState *state, Int offset)
{
    return (UWord *)((UChar *)state + offset);
}
