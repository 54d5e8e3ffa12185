/* What a function's name says that it does. It is weak evidence, for where the code has none. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

typedef enum {
    NAMED_OTHERWISE,
    NAMED_TO_EMPTY,     /* As list_clear: it leaves its argument itself. */
    NAMED_TO_FREE_SOME, /* As free_nodes: that may be its argument, or parts of it. */
    NAMED_TO_FREE,      /* As list_free. */
} ReleaseName;

/* Takes a function's name, demangled, or NULL. */
ReleaseName release_name_in(const HChar *name);

/* Of the function that has an address. */
ReleaseName release_name_of(Addr code);
