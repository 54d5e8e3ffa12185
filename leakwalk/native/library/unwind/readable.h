/* Finds out whether memory can be read, without touching it. */
#pragma once

#include "core/base/types.h"

/* No target has smaller pages. */
enum { READABLE_PAGE = 4096 };

/* The pages that were found readable lately, each plus 1. It starts as zeros. */
typedef struct {
    Addr pages[64];
} Readable;

/* One system call. */
bool readable_ask_kernel(Addr address);

static inline bool readable_has(Readable *known, Addr address)
{
    Addr page = address / READABLE_PAGE;
    Addr *entry = &known->pages[page % COUNT_OF(known->pages)];

    if (LIKELY(*entry == page + 1))
        return true;
    if (!readable_ask_kernel(address))
        return false;
    *entry = page + 1;
    return true;
}

/* Up to a page. */
bool readable_copy(Readable *known, void *to, Addr from, size_t size);
