/* Finds in a function's outline where the release belongs of a pointer that a store overwrote. */
#pragma once

#include "record/track/source/outline.h"

typedef struct {
    unsigned line; /* 0 if the store's own is best. */
    bool is_kept;  /* A variable still had the pointer after the store. */
} StorePlace;

StorePlace source_stores_place(const Statement *body, unsigned line);
