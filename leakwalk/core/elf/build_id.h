/* Finds a build id in ELF's notes, whether they are in a file or in memory. */
#pragma once

#include <elf.h>
#include <string.h>

#include "core/base/types.h"

/* `alignment` is the segment's. NULL if there is none. Notes are alike for 32 and 64 bits. */
static inline const uint8_t *build_id_in_notes(const uint8_t *notes, size_t size, size_t alignment,
                                               size_t *id_size)
{
    size_t unit = alignment == 8 ? 8 : 4;
    Elf32_Nhdr note;

    for (ULong at = 0, id; at + sizeof note + 4 <= size;
         at = (id + note.n_descsz + unit - 1) & -(ULong)unit) {
        memcpy(&note, notes + at, sizeof note);
        id = (at + sizeof note + note.n_namesz + unit - 1) & -(ULong)unit;
        if (id + note.n_descsz <= size && note.n_type == NT_GNU_BUILD_ID &&
            memcmp(notes + at + sizeof note, ELF_NOTE_GNU, 4) == 0) {
            *id_size = note.n_descsz;
            return notes + id;
        }
    }
    return NULL;
}
