/* The process's loaded objects, from its loader's list. They are read from its memory, since their
 * files may have been replaced, or be in a container. Whatever is there, each call ends soon. */
#pragma once

#include "core/base/array.h"
#include "native/shared/dynamic.h"

/* Finds the list. False if the process has no loader that keeps one as glibc's does. */
bool link_map_open(void);

/* False while the loader is starting the program or changing the list. */
bool link_map_is_ready(void);

/* The loader itself. */
Dynamic link_map_loader(void);

/* An Array of Dynamic, the program first, which the caller deletes. */
Array *link_map_objects(void);

/* The object that dlopen gave this handle for. */
Dynamic link_map_object(Addr handle);

/* An object's definition of a symbol, or 0. */
Addr link_map_symbol(const Dynamic *object, const char *name);

/* The first object that defines a symbol, or NULL. The second gives the definition, or 0. */
const Dynamic *link_map_definer(const Array *objects, const char *name);
Addr link_map_find(const Array *objects, const char *name);

/* So many bytes at the end of an object's code that are mapped and not used, or 0. */
Addr link_map_spare_code(const Dynamic *object, size_t bytes);
