/* Makes a running program call this library's wrappers, as if it had been preloaded. A wrapper is
 * any function that the library exports, unless its name starts with "leakwalk_".
 *
 * Two things are changed. One is each word that the loader has already bound to the original. The
 * other is the original's entry in its object's symbol table, so that the loader itself binds the
 * rest to the wrapper: lazy calls, dlsym, and objects that are loaded later.
 *
 * The library is never unloaded, since a wrapper's address may have been copied anywhere. So a
 * wrapper must forward its call at any time, recording or not. It must be linked with -z now. */
#pragma once

#include <link.h>

#include "core/base/types.h"

/* Comes first, and changes nothing in the program. `operators` is our other library, whose
 * functions are wrappers too, or NULL. */
void redirect_find_originals(const struct link_map *operators);

/* It is never undone. False if a page could not be made writable. */
bool redirect_to_wrappers(void);

/* What the wrapper of this name must forward to, once the library has been attached. NULL if it was
 * preloaded, or the program has no such function. dlsym(RTLD_NEXT) will not do, since it looks only
 * in the library's own dependencies, and so misses jemalloc. */
void *redirect_original(const char *name);
