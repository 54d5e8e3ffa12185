/* The answers that need only a profile and a graph, and so serve a live process and a file alike.
 */
#pragma once

#include "core/answers/idle.h"
#include "core/answers/why.h"
#include "core/questions/inquiry.h"

void answer_top(Inquiry *inquiry);
void answer_line(Inquiry *inquiry);
void answer_why(Inquiry *inquiry);
void answer_who_points_at(Inquiry *inquiry);
void answer_retainers(Inquiry *inquiry);
void answer_types(Inquiry *inquiry);
void answer_idle(Inquiry *inquiry);

/* Reads the words of why, or fails the inquiry. The caller deletes the question's growth. */
bool why_read(Inquiry *inquiry, Question *question);

/* About the blocks that have not been used since a mark, or with NULL for most of the run. */
IdleQuestion idle_question(unsigned lines, const MarkNote *mark);

typedef struct {
    Addr start;
    ULong size;
    ContextId context;
    const unsigned *thread; /* The serial number of the one that allocated it, or NULL. */
} FoundBlock;

/* The answer to block. `block` is NULL if none holds the address. */
void block_print(Output *out, Addr address, const FoundBlock *block);
