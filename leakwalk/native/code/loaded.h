/* The objects that are loaded. They come from the kernel's list of mappings, since to ask the
 * loader would take its lock, which its own calls of malloc hold. The caller holds the recorder's
 * lock. */
#pragma once

#include "native/code/elf_file.h"

/* What an object's `host` points to. */
typedef struct {
    Addr low, high; /* Of all its segments. */
    bool is_opened;
    ElfFile file;
    Array *symbols;
} LoadedCode;

/* Adds the new objects, and retires the calls of those that have gone. Gives whether any has. */
bool objects_refresh(void);

/* The object with code or data at an address, as of the last refresh. Or NULL. */
const CodeObject *object_around(Addr address);

/* With its file and symbols, which are empty if the file is gone or has been replaced. They are
 * never given back, so this is only for a copy of the process. */
const LoadedCode *object_opened(const CodeObject *object);

/* The linker puts our own library's code between these. */
extern const char own_code_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char own_code_end[] __asm__("_DYNAMIC") __attribute__((visibility("hidden")));

static inline bool is_own_code(Addr address)
{
    return address - (Addr)own_code_start < (Addr)own_code_end - (Addr)own_code_start;
}
