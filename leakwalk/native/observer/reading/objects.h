/* The process's objects and their files. A file is opened as soon as its object is known, through
 * the process if need be, so it can be deleted, replaced or in a container. */
#pragma once

#include "core/blame/call_constants.h"
#include "core/elf/elf_file.h"
#include "core/model/calls.h"

/* What the library has seen of an object in memory. */
typedef struct {
    Addr bias, start, end; /* The last two are of its code. */
    ULong file_offset;
    Addr low, high;       /* Of all its segments. */
    const char *build_id; /* Or NULL. */
    const char *name;     /* As the loader has it: empty for the program. */
} Loading;

/* What an object's `host` points to. */
typedef struct {
    Addr low, high;
    ElfFile file;   /* It has no descriptor if no file of this build was found. */
    Array *symbols; /* NULL until they are needed. */
    Addr relro_start, relro_end;
} ObjectFile;

static inline ObjectFile *file_of(const CodeObject *object)
{
    return object->host;
}

/* By which another program can read its file, though an upgrade may have replaced it. Or "". */
const char *object_open_path(const CodeObject *object);

CodeObject *objects_add(const Loading *loading);

/* Adds those that no stack has shown, from an Array of Region. */
void objects_add_mapped(const Array *regions);

/* Sets `is_relocations_only` in an Array of Region. */
void objects_mark_relocations(Array *regions);

/* The loaded object with code or data at an address, or NULL. O(objects). */
const CodeObject *object_around(Addr address);

/* An Array of ElfSymbol, and the one at an address or NULL. */
const Array *object_symbols(const CodeObject *object);
const ElfSymbol *object_symbol_at(const CodeObject *object, Addr address);

/* From the code in its object's file. */
CallConstants objects_call_constants(const Call *call);

/* The address of a symbol in any loaded object, or 0. O(symbols). */
Addr objects_find_symbol(const char *name);

static inline bool objects_define(const char *name)
{
    return objects_find_symbol(name) != 0;
}
