/* Opens ELF files, and puts their debug sections in a form that libdw reads. */
#pragma once

#include "report/host/host.h"

#include <elfutils/libdw.h>

typedef struct {
    const char *path;
    Elf *elf; /* NULL unless it is an ELF file. Changes to it stay in memory. */
    int descriptor;
} ElfFile;

ElfFile elf_file_open(const char *path);

/* Closes the descriptor, since a program may have a thousand objects. The Elf stays good. */
void elf_file_detach(ElfFile *file);
void elf_file_close(ElfFile *file);

/* A section's bytes as they are now, or NULL if it has none. */
Elf_Data *elf_section(Elf *elf, const char *name);

bool elf_has_symbol_table(Elf *elf);
bool elf_has_zstd(Elf *elf);

/* Call it before elf_file_detach: libdw seeks .dwo files beside the descriptor's file. It gives
 * NULL if there are no units, and then sets `problem` if there should have been. */
Dwarf *elf_file_dwarf(const ElfFile *file, const char **problem);

/* The ELF file in .gnu_debugdata, which has the symbols of functions that .dynsym lacks. It gives
 * NULL if there is none, or if it sets `problem`. */
Elf *elf_mini_debug_info(Elf *elf, const char **problem);
