#pragma once

#include "record/scan/own_process.h"
#include "valgrind/stacks/shadow_stack.h"

/* Root memory that is all of one kind. */
typedef struct {
    RootArea area;
    Root root;       /* What is the same for all its words. ROOT_GLOBAL stands for mappings too. */
    ThreadId thread; /* Of a stack whose frames are known. */

    /* How far naming has got. */
    const Frame *frame;
    Addr named_root;
    UInt words_named;
} NamedArea;
