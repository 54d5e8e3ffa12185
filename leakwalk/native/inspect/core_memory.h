/* The memory of a core: its segments, and the files that were mapped, whose pages it mostly lacks.
 */
#pragma once

#include "core/elf/elf_file.h"
#include "native/observer/process/proc.h"

/* Gives how many bytes of the segments the file has, and how many it lacks. */
ULong core_memory_open(const ElfFile *core, ULong *missing_bytes);

void core_memory_add_file(Addr start, Addr end, ULong offset, const char *path);

/* Adds each segment of an object. Gives the address of its dynamic section, or 0. */
Addr core_memory_add_object(const char *path, Addr bias);

/* The file that is mapped at an address is to be read from this path, and not from its own. */
void core_memory_replace_file(Addr address, const char *path);

/* Makes it the process that `proc` stands for. It can be called again after more files. */
void core_memory_take_effect(void);

/* An Array of const char *: the objects whose files are not here, or are of another build. */
Array *core_memory_unusable_files(void);
