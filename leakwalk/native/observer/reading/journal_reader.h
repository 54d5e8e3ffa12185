/* Reads the journal into the tables and ledgers that core/ and record/ work on. */
#pragma once

#include "core/base/range_map.h"
#include "record/ledger/sites.h"

/* All that has been written since the last call. It stops for good at any damage. */
void journal_read(void);

/* For a child of the observer, since to read a record takes it away. */
void journal_stop_reading(void);

/* A stack that the C library has mapped. It keeps it for reuse when the thread ends. */
typedef struct {
    MappedRange range;
    Addr frames_end; /* Above lie the thread's variables and its control block. */
    Addr control_start, control_end;
    Addr witness; /* Of two words that hold its start and `frames_end`, while it is there. */
    int kernel_id;
    unsigned serial;
} ThreadStack;

extern AddressMap thread_stacks;

/* The first thread's: `frames_end` is any address in it, and `witness` is among its variables.
 * Zeros if it is not known. */
extern ThreadStack first_stack;

/* Whether the blocks of one of our sites may be the objects of an interpreter. */
bool journal_is_interpreters_site(SiteId site);
