/* A root: words outside the heap that share a name, such as one variable, one stack frame or one
 * mapping. Where a global has no symbol, each word is a root of its own. */
#pragma once

#include "core/model/contexts.h"

/* In order of trust: the first kinds are least likely to hold a stale pointer. */
typedef enum { ROOT_GLOBAL, ROOT_TLS, ROOT_MAPPING, ROOT_STACK, ROOT_REGISTERS } RootKind;

/* In place of a thread, for registers: pointers that were on the move as the heap was read. */
enum { ROOT_OF_MOVING_POINTERS = INT32_MAX };

typedef struct {
    RootKind kind;
    unsigned thread; /* Numbered as threads start. */
    Addr address;
    const CodeObject *object; /* Of a global, or NULL. */
    const char *symbol;       /* Of a global that starts at `address`, as the linker has it. */
    const Call *call;         /* Made by the function of a stack frame, or NULL. */
    ContextId context;        /* That made a mapping, or whose label is the root's name. */
} Root;

static inline bool roots_are_one(const Root *first, const Root *second)
{
    return first->kind == second->kind && first->address == second->address &&
           first->thread == second->thread;
}
