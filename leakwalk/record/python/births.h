/* Some types keep their dead objects on a list, and use them again with no call of the allocator.
 * A recorder that sees stores knows such a birth by the one that sets its count of references to 1.
 */
#pragma once

#include "record/python/layout.h"

enum { PYTHON_REUSED_TYPES = 8 };

typedef struct {
    const PythonLayout *layout;
    Addr types[PYTHON_REUSED_TYPES];
} PythonBirths;

PythonBirths python_births_of(const PythonLayout *layout);

/* If a store of this constant could be that one, its offset in the object. Otherwise -1. */
int python_birth_offset(const PythonBirths *births, ULong value, size_t bytes);

/* Whether that is an object of such a type, once the stores around that one are done. */
bool python_may_be_reused(const PythonBirths *births, Addr object);

/* If it does not come first in its block, it comes after the collector's links. */
enum { PYTHON_LINK_WORDS = 2 };
