/* The lines that follow a clue, and say what it rests on. */
#pragma once

#include "core/model/notes.h"

typedef struct {
    const char *lines[3]; /* Interned and escaped, with no line ends. */
    unsigned count;
} EvidenceText;

/* Gives the variable or the field that had the pointer, or NULL. A host that can read types sets
 * it. */
extern const char *(*evidence_pointer_name)(const Clue *clue);

EvidenceText evidence_text(const Clue *clue);
