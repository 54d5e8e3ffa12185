/* The answers that write a file. All the rest of the question is its name. */
#pragma once

#include "core/questions/inquiry.h"

typedef struct {
    const char *text;
    bool is_pattern; /* For file_name_expand. */
} FileName;

/* Of the file that a question can write. Its text is NULL if the question writes none. */
FileName file_answer_name(const char *line);

void answer_snapshot(Inquiry *inquiry);
void answer_detailed_snapshot(Inquiry *inquiry);
void answer_all_snapshots(Inquiry *inquiry);
void answer_xtmemory(Inquiry *inquiry);
void answer_profile(Inquiry *inquiry);

/* The records of the latest leak check, under the usual name. It is part of that check's walk. */
void answer_with_leak_tree(Inquiry *inquiry, Arena *arena);
