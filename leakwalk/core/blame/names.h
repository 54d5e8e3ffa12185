/* Shorter forms of a demangled function name. Each is interned. */
#pragma once

#include "base/valgrind_api.h"

/* f.constprop.0 and "f(int) [clone .cold]" become f and f(int). */
const HChar *name_without_clone(const HChar *name);

/* "int* a::f<int>(char) const" becomes a::f<int>. */
const HChar *name_without_signature(const HChar *name);

/* "a::b<c<int> >::f(d<e>)" becomes "a::b<>::f(d<>)". */
const HChar *name_with_empty_templates(const HChar *name);

/* "int* a::b<c>::f<int>(char)" becomes a::b::f. */
const HChar *name_qualified(const HChar *name);

/* a::b::f becomes f. */
const HChar *name_last_part(const HChar *qualified);

/* Whether two names, of which either can be NULL, a clone's or an inlined one, are of one function.
 */
Bool names_are_one(const HChar *first, const HChar *second);
