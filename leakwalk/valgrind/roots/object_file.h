/* Tells an object's constants from what was stored at run time. With 32-bit addresses, many
 * constants look like pointers into the heap, but a word that is as its file has it is none. */
#pragma once

#include "base/containers.h"

typedef struct {
    Int descriptor; /* Negative if the memory is no loaded object's. */
    Addr origin;    /* Where the file's first byte would lie. */
} ObjectFile;

ObjectFile object_file_open(Addr address);
void object_file_close(ObjectFile file);

Bool object_file_has_word(ObjectFile file, const Addr *word);
