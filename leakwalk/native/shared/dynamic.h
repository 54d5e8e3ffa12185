/* Reads the dynamic section and the symbols of a loaded object, in this process or in another.
 * An object with no GNU hash table seems to have no symbols. */
#pragma once

#include <link.h>

#include "core/base/types.h"

/* Copies from the process, and is false if that memory cannot be read. */
typedef bool Peek(void *to, Addr from, size_t size);

/* For this process. */
Peek dynamic_peek_here;

typedef struct {
    Peek *peek;
    Addr bias, section;
} Dynamic;

/* A symbol that the object defines. */
typedef struct {
    Addr entry; /* Its place in the table. */
    Addr address;
    bool is_default_version;
} Definition;

/* Each gives 0 if the section has no such tag. */
Addr dynamic_number(const Dynamic *object, long tag);
Addr dynamic_address(const Dynamic *object, long tag);

unsigned dynamic_symbol_count(const Dynamic *object);

/* Gives the definitions of a name in turn, one for each version. `found` starts as zeros. */
bool dynamic_next_definition(const Dynamic *object, const char *name, Definition *found);

/* The address of the default version, or 0. */
Addr dynamic_find(const Dynamic *object, const char *name);
