/* An ELF file of this target, mapped for reading. Whatever its bytes are, nothing outside it is
 * read. The caller holds the recorder's lock. */
#pragma once

#include "core/model/objects.h"

#include <link.h>

typedef struct {
    const char *bytes; /* NULL if it could not be mapped. */
    size_t size;
} ElfFile;

ElfFile elf_open(const char *path);
void elf_close(ElfFile file);

/* NULL unless the file has all those bytes. */
const void *elf_bytes(ElfFile file, ULong offset, ULong size);

/* NULL past the last, and in a file of another kind. */
const ElfW(Phdr) * elf_segment(ElfFile file, unsigned index);

ObjectIdentity elf_identity(ElfFile file);

/* Whether the name of a library that it needs fits one of the patterns. */
bool elf_needs_any(ElfFile file, const char *const *patterns);

/* Interned, or NULL. */
const char *elf_soname(ElfFile file);

typedef struct {
    Addr start; /* As linked, with no Thumb bit. */
    size_t size;
    const char *name; /* In the file. */
    bool is_function;
} ElfSymbol;

/* An Array of its functions and variables, in order of address. */
Array *elf_symbols(ElfFile file);

/* The one that holds an address as linked, or NULL. */
const ElfSymbol *elf_symbol_at(const Array *symbols, Addr address);
