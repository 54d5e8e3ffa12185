/* A block is *emptied* when something that it points at is freed. If it is then lost, its
 * destructor has forgotten the block itself. That need not have had it as an argument: it may be
 * inlined, or walk a list. */
#pragma once

#include "record/track/refs/followed_blocks.h"

/* The running thread is freeing a followed block. */
void emptied_blocks_note_free(const Followed *part);

/* It needs the source. The context is unknown if there is no answer. `last_use` is a count of the
 * block's events. */
Note emptied_blocks_explain(const Followed *followed, unsigned last_use);
