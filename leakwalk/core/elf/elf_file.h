/* What an ELF file of any target says of itself. Whatever its bytes are, only the file is read. */
#pragma once

#include <elf.h>

#include "core/base/array.h"
#include "core/model/objects.h"

typedef struct {
    int descriptor;    /* The caller's, to close. */
    Elf64_Ehdr header; /* Widened if need be. Zeros if the file is not ELF, or is not there. */
} ElfFile;

/* The descriptor can be negative. */
ElfFile elf_read_header(int descriptor);

/* One of target_names, or NULL. */
const char *elf_target(const ElfFile *file);

/* False past the last. */
bool elf_segment(const ElfFile *file, unsigned index, Elf64_Phdr *segment);

bool elf_has_section(const ElfFile *file, const char *name);
ObjectIdentity elf_identity(const ElfFile *file);

/* What was added to the file's addresses, given where some of its code is mapped. */
Addr elf_bias(const ElfFile *file, const CodeObject *mapping);

/* The loader that it asks for, or NULL. Interned, as the next is. */
const char *elf_loader(const ElfFile *file);

/* The first name of this tag in the dynamic section that fits a pattern, or NULL. */
const char *elf_dynamic_name(const ElfFile *file, int tag, const char *const *patterns);

typedef struct {
    Addr start; /* As linked, with no Thumb bit. */
    size_t size;
    const char *name; /* It lasts. */
    bool is_function;
} ElfSymbol;

/* An Array of its functions and variables, in order of address. */
Array *elf_symbols(const ElfFile *file);

/* The one that holds an address as linked, or NULL. */
const ElfSymbol *elf_symbol_at(const Array *symbols, Addr address);
