/* C++ objects, known by their run-time type information. */
#pragma once

#include "record/observed/process.h"

typedef struct {
    Addr address;
    const char *class; /* Interned. NULL if this is no virtual table. */
    long offset;       /* How far into the whole object its pointer lies. */
} VirtualTable;

/* What one scan has learnt. It starts with only its process. */
typedef struct {
    Process *process;
    VirtualTable recent[4096];
    AddressRange outside; /* The latest range that was found to be in no object. */
} Classes;

/* What the first word of an object, or of a base within it, says of it. */
VirtualTable classes_look_up(Classes *classes, Addr word);
