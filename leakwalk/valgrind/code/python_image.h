/* A loaded object, as record/python/ reads one. */
#pragma once

#include "core/elf/elf_file.h"
#include "record/python/versions.h"

/* The object must last. */
PythonImage python_image_of(const CodeObject *object);

/* In the object of the latest image, at its address in the process. Zeros if there is none. */
ElfSymbol python_image_symbol(const char *name);

/* The address of a symbol of whichever interpreter is loaded, or 0. */
Addr python_image_find(const char *name);
