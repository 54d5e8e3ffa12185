/* Finds the entry of an object's .eh_frame that covers an address. It reads nothing outside the
 * object's segments, whatever they hold.
 *
 * libgcc's reader takes the loader's lock before glibc 2.35, and kilobytes of stack. */
#pragma once

#include "native/library/unwind/loaded_objects.h"

/* What is left to read of some bytes. One that has overrun has NULL in both, and gives zeros. */
typedef struct {
    const uint8_t *at, *end;
} Cursor;

/* Takes so many bytes off its start. */
Cursor cursor_take(Cursor *cursor, Addr bytes);

/* Up to eight bytes. Only the low ones count on a 32-bit target. */
Addr cursor_number(Cursor *cursor, unsigned bytes);
Addr cursor_uleb(Cursor *cursor);
long cursor_sleb(Cursor *cursor);

/* An FDE, with what it inherits from its CIE. */
typedef struct {
    Cursor common, own; /* The instructions of the CIE, and those of the FDE. */
    Addr start;         /* Of the code that it covers. */
    uint32_t code_unit, return_column;
    int32_t data_unit;
    uint8_t address_encoding;
    bool has_augmentation;
} FrameEntry;

bool eh_frame_find(const LoadedObject *object, Addr address, FrameEntry *entry);
