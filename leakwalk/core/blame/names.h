/* Shorter forms of a demangled function name. Each is interned. */
#pragma once

#include "core/base/types.h"

/* f.constprop.0 and "f(int) [clone .cold]" become f and f(int). */
const char *name_without_clone(const char *name);

/* "int* a::f<int>(char) const" becomes a::f<int>. */
const char *name_without_signature(const char *name);

/* "a::b<c<int> >::f(d<e>)" becomes "a::b<>::f(d<>)". */
const char *name_with_empty_templates(const char *name);

/* "a[abi:cxx11]::b" becomes a::b. */
const char *name_without_abi_tags(const char *name);

/* "int* a::b<c>::f<int>(char)" becomes a::b::f. */
const char *name_qualified(const char *name);

/* a::b::f becomes f. */
const char *name_last_part(const char *qualified);

/* Whether two names, of which either can be NULL, a clone's or an inlined one, are of one function.
 */
bool names_are_one(const char *first, const char *second);
