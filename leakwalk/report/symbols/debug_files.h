/* Finds the file with an object's symbols, and makes sure that it is of the same build. */
#pragma once

#include "core/model/objects.h"
#include "report/host/host.h"

#include <elfutils/libdw.h>

typedef struct {
    const char *sysroot; /* Or NULL, for this machine's own root. */
    Array *folders;      /* Of strings, or NULL. */
} DebugPlaces;

extern DebugPlaces debug_places;

typedef struct {
    Elf *elf;           /* NULL if none was found. */
    Dwarf *dwarf;       /* NULL if the best has only a symbol table. */
    GPtrArray *refused; /* The paths of files that had the right name, but are of another build. */
} DebugFile;

/* The files stay open. */
DebugFile debug_file_find(const char *path, const ObjectIdentity *identity);
