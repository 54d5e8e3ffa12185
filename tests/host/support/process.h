/* A pretend process, for record/. Its memory is real and has real protections, so reading what it
 * calls unreadable is a fault. */
#pragma once

#include "record/scan/own_process.h"
#include "support/cases.h"

typedef struct {
    size_t page_bytes;         /* Set it before anything is mapped. */
    size_t heap_bytes;         /* That the allocator has mapped at present. */
    size_t most_heap_bytes;    /* Beyond which it gets none. */
    bool keeps_pages;          /* It refuses to unmap or discard, as for locked memory. */
    AddressRange stacks_ended; /* The latest that it was told to forget. */
} PretendProcess;

extern PretendProcess process;

typedef enum { PAGE_UNMAPPED, PAGE_HEAP, PAGE_DATA, PAGE_OBJECT, PAGE_UNREADABLE } PageUse;

/* Zeroed whole pages, at the lowest address where they fit. */
Addr process_map(size_t bytes, PageUse use);
void process_set_use(Addr start, size_t bytes, PageUse use);

/* Makes [start, end) one root. */
void process_add_root(Addr start, Addr end, RootKind kind);
