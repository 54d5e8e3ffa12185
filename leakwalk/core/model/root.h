/* A root: words outside the heap that share a name, such as one variable, one stack frame or one
 * mapping. Where a global has no symbol, each word is a root of its own. */
#pragma once

#include "core/model/contexts.h"

/* In order of trust: the first kinds are least likely to hold a stale pointer. */
typedef enum { ROOT_GLOBAL, ROOT_TLS, ROOT_MAPPING, ROOT_STACK, ROOT_REGISTERS } RootKind;

/* In place of a thread, for registers: pointers that were on the move as the heap was read. */
enum { ROOT_OF_MOVING_POINTERS = INT32_MAX };

/* In place of a thread, for a global: it is a variable of Python's, which its symbol names.
 * The first two are modules', and the others running functions'. */
enum {
    ROOT_OF_SCRIPT = INT32_MAX - 4,
    ROOT_OF_LIBRARY,
    ROOT_OF_SCRIPT_LOCAL,
    ROOT_OF_LIBRARY_LOCAL
};

typedef struct {
    RootKind kind;
    unsigned thread; /* Numbered as threads start. */
    Addr address;
    const CodeObject *object; /* Of a global, or NULL. */
    const char *symbol;       /* Of a global that starts at `address`, as the linker has it. */
    const Call *call;         /* Made by the function of a stack frame, or NULL. */
    ContextId context;        /* That made a mapping, or whose label is the root's name. */
} Root;

static inline bool root_is_pythons(const Root *root)
{
    return root->kind == ROOT_GLOBAL && root->thread >= ROOT_OF_SCRIPT;
}

static inline bool root_is_pythons_local(const Root *root)
{
    return root_is_pythons(root) && root->thread >= ROOT_OF_SCRIPT_LOCAL;
}

static inline bool roots_are_one(const Root *first, const Root *second)
{
    return first->kind == second->kind && first->address == second->address &&
           first->thread == second->thread;
}
