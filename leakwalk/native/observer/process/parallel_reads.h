/* Reads much of the process's memory on several processors, which are free while it is paused. */
#pragma once

#include "core/base/array.h"

typedef struct {
    Addr start;
    size_t size;
    uint8_t *to;
} MemoryPiece;

/* A page that cannot be read, such as a guard, gives zeros. */
void piece_read(const MemoryPiece *piece);

/* Reads an Array of MemoryPiece. Unless `may_go_on` is NULL, the calling thread asks it after each
 * of its own pieces. False if it has given up. */
bool parallel_read(const Array *pieces, bool (*may_go_on)(void *data), void *data);
