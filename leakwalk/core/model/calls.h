/* Calls: each distinct pair of a place that called and the function that it called, stored once.
 * Calls are never removed. One that involves unloaded code is retired, so that the same addresses
 * make a new call when other code comes to hold them. */
#pragma once

#include "core/base/containers.h"
#include "core/model/named_code.h"
#include "core/model/objects.h"

enum {
    CALL_SIGNAL = 1, /* The "caller" was interrupted, and the target is the handler. */
    CALL_LEFT = 2,   /* The callee has left by a tail call, and the target is that jump. */
    CALL_NAMED = 4,  /* The caller is a line of a script: see call_key_of_line. */
};

typedef struct {
    Addr return_address; /* 0 for the entry to a coroutine, which has no caller. */
    Addr target;         /* 0 if not known. */
    unsigned flags;
} CallKey;

/* It takes the number of the line's NamedCode, which is then the call's address too. */
static inline CallKey call_key_of_line(unsigned number)
{
    return (CallKey){0, number, CALL_NAMED};
}

typedef struct {
    HashNode node; /* For the recorder's index. */
    CallKey key;
    Addr address; /* Inside the calling instruction, or 0. */
    const CodeObject *object, *target_object;
    const NamedCode *named; /* The caller, if it has no object but a runtime has named it. */
    /* For suppressions, as the linker has them: the caller's name if it is shown otherwise, and the
     * callee's if that is an allocator. Each is NULL until a profile file is written or read. */
    const char *symbol, *allocator;
    /* In place of any code, for blocks that have no stack: see inspection.h. Or NULL. */
    const char *label, *shape;
    unsigned id;
    bool has_unnamed_callee; /* And so it is not known whether that has left. */
    bool retired;
    uint8_t pool_marks; /* See pools.h. */
} Call;

extern Table all_calls;

static inline Call *call_by_id(unsigned id)
{
    return TABLE_AT(Call, all_calls, id);
}

static inline bool call_matches(const Call *call, CallKey key)
{
    return call->key.return_address == key.return_address && call->key.target == key.target &&
           call->key.flags == key.flags && !call->retired;
}

/* Stores a copy, with the next id. */
Call *call_add(Call call);
