/* What each replaced function does. They treat odd arguments, and set errno, as the C library
 * does. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* What a helper's result means. */
typedef enum {
    GIVES_NOTHING,
    GIVES_NUMBER,
    GIVES_POINTER,  /* Or 0, after replacement_note_call. */
    STORES_POINTER, /* The same, but it goes where the first argument points. */
    GIVES_OBJECT,   /* Or 0, if the library's own operator must call the new-handler or throw. */
} Outcome;

typedef struct {
    const HChar *pattern; /* For the linker's name. */
    void *helper;         /* To be called at the function's first instruction. */
    Int arguments;
    Outcome outcome;
    const HChar *trace; /* How --trace-malloc prints the arguments. */
} EntryPoint;

/* NULL for a function that runs in the preload object. */
const EntryPoint *entry_point_named(const HChar *name);

/* The helper for a function that runs in the preload object. */
void enter_preload(void);
