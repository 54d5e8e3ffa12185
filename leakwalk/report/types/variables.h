/* Which variable a word of a root is in: a global, or a local that lives in its stack frame. */
#pragma once

#include "core/model/root.h"
#include "report/types/catalog.h"

typedef struct {
    Type *type; /* NULL if none is known. */
    Addr start;
    const char *name; /* Only of a local. */
} Variable;

Variable variable_at(Catalog *catalog, const Root *root, Addr address);

/* The object whose debug info has a root's variables, or NULL. */
const CodeObject *variables_object(const Root *root);
