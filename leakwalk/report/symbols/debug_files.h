/* Finds the file with an object's symbols, and makes sure that it is of the same build. */
#pragma once

#include "core/model/objects.h"
#include "report/host/host.h"

#include <elfutils/libdw.h>

typedef struct {
    const char *sysroot; /* Or NULL, for this machine's own root. */
    Array *folders;      /* Of strings, or NULL. */
    /* These two are for the files that are sought from now on. */
    bool leaves_out_dwarf;
    const char *open_file; /* Another way to the object, which may have been replaced. Or NULL. */
} DebugPlaces;

extern DebugPlaces debug_places;

typedef struct {
    const char *path;
    Elf *elf;               /* NULL if none was found. */
    Elf *mini;              /* The MiniDebugInfo in `elf`, if there is nothing better. */
    Dwarf *dwarf;           /* NULL if the best has only symbols. */
    bool lacks_shared_part; /* That which dwz took out of it. */
    GPtrArray *notes;       /* For debug_file_explain. */
} DebugFile;

/* The files stay open. One of the right build that cannot be read is named on standard error. */
DebugFile debug_file_find(const char *path, const ObjectIdentity *identity);

/* Says why none was found: which files had the right name but were of another build, and what
 * debuginfod answered. */
void debug_file_explain(const DebugFile *file);
