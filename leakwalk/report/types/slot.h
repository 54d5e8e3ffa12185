/* What a type has in one word. */
#pragma once

#include "report/types/type.h"

/* In order of how much they say. */
typedef enum {
    SLOT_UNSEEN, /* Not yet worked out. */
    SLOT_EMPTY,  /* Padding, or beyond the end. */
    SLOT_ANY,    /* Bytes, a union, or an integer that can hold an address. */
    SLOT_NUMBER, /* A pointer is out of place there. */
    SLOT_POINTER
} SlotKind;

typedef struct Slot {
    SlotKind kind;
    bool is_link;       /* It points at the type that it is a member of, as a list's nodes do. */
    bool is_settled;    /* A standard container has said what it points at. */
    bool has_end;       /* The next word points at the end of the elements that are in use. */
    const char *member; /* The innermost. */
    Type *declared;     /* What a pointer is declared to point at. */
    Type *pointee;      /* What it does point at, or NULL if that says nothing of the block. */
} Slot;
