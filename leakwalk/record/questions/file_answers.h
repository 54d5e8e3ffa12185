/* The answers that write a file. All the rest of the question is its name. */
#pragma once

#include "core/questions/inquiry.h"

void answer_snapshot(Inquiry *inquiry);
void answer_detailed_snapshot(Inquiry *inquiry);
void answer_all_snapshots(Inquiry *inquiry);
void answer_xtmemory(Inquiry *inquiry);
void answer_profile(Inquiry *inquiry);

/* The records of the latest leak check, under the usual name. It is part of that check's walk. */
void answer_with_leak_tree(Inquiry *inquiry, Arena *arena);
