/* The lines that follow a clue, and say what it rests on. */
#pragma once

#include "core/base/containers.h"
#include "core/model/notes.h"

typedef struct {
    const char *lines[3]; /* Interned and escaped, with no line ends. */
    unsigned count;
} EvidenceText;

EvidenceText evidence_text(const Clue *clue);

/* An Array of SourceFrame *, which the caller deletes: the lines that do free or release. */
Array *evidence_releases(const Clue *clue);

/* Whether the clue's own sentence has the pointer's name, where that is known. */
bool evidence_leaves_name_to_answer(const Clue *clue);
