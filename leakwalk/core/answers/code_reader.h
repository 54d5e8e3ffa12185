/* What suppressions need to know of the code, beyond its source frames. Each host has its own way
 * to find it out. */
#pragma once

#include "core/model/calls.h"

typedef struct {
    Addr address;       /* Inside the instruction. */
    const char *callee; /* The linker's name, interned. NULL if it is not known. */
    bool is_tail_call;
} CallSite;

typedef struct {
    /* The linker's name of the function that made a call, interned. NULL if that is not known. */
    const char *(*symbol_of)(const Call *call);
    /* An Array of CallSite for the function that holds an address, which the caller deletes. It has
     * some, if only one with no callee, just where the build makes tail calls. If stacks are not
     * inferred, the tail calls will do. */
    Array *(*call_sites)(const CodeObject *object, Addr address);
    /* Whether a callee that left by a tail call would be missing from the call. */
    bool (*is_inferred)(const Call *call);
} CodeReader;
