/* The variable or the field that had a lost pointer. Only a host that can read types knows. */
#pragma once

#include "core/model/notes.h"

/* Each is asked about the code at an address, as linked, and gives interned text or NULL. */
typedef struct {
    /* The variable that gets the call's result, in the function that is `frame` inlined calls out.
     */
    const char *(*variable)(const CodeObject *object, Addr address, unsigned frame);
    /* The field at an offset in that result, as "shop.sign.footer". NULL if no variable gives the
     * result a type, and "" if that has no such field. */
    const char *(*field)(const CodeObject *object, Addr address, size_t offset);
    /* The value, in decimal, of an enum's name in the unit that has the address. */
    const char *(*constant)(const CodeObject *object, Addr address, const char *name);
} PointerNamer;

extern const PointerNamer *pointer_namer; /* Or NULL. */

/* NULL if it is not known. It is not escaped. */
const char *clue_pointer_name(const Clue *clue);
