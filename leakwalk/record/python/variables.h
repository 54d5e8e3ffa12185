/* The variables of Python's modules and of its running functions, which are better roots than the
 * interpreter's own. */
#pragma once

#include "record/python/identifiers.h"

typedef struct {
    Addr place; /* Of the word that has its value. */
    Root root;  /* Its symbol is such as "app.sessions". */
} PythonVariable;

/* If this is the main module, its script's words become identifiers. */
void variables_read_script(Identifiers *identifiers, Addr module);

/* Adds a PythonVariable for each of a module's. Those that are no identifiers share one root. */
void variables_add_module(Array *variables, Identifiers *identifiers, Addr module);

/* The same for the functions that each thread is in, outermost first. */
void variables_add_locals(Array *variables, Identifiers *identifiers);
