/* The classes that a graph gives to CPython's blocks. An object has "Python " and its type's name.
 * A *part* of one, which a script never sees, has its owner's class and more: "Python dict's
 * table".
 */
#pragma once

#include "core/base/text.h"
#include "core/model/named_code.h"

/* Interned. `part` is NULL for the object itself. */
static inline const char *python_class(const char *type, const char *part)
{
    return text_format(LANGUAGE_PYTHON " %s%s%s", type, part ? "'s " : "", part ?: "");
}

/* What follows "Python ", or NULL for any other class or none. */
static inline const char *python_class_name(const char *class)
{
    return class && text_starts_with(class, LANGUAGE_PYTHON " ") ? class + sizeof LANGUAGE_PYTHON
                                                                 : NULL;
}

static inline bool python_class_is_part(const char *class)
{
    return python_class_name(class) && strstr(class, "'s ");
}
