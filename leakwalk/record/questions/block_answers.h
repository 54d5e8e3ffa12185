/* The answers about single blocks, which go to the recorder's Process. */
#pragma once

#include "core/questions/inquiry.h"

void answer_block(Inquiry *inquiry);

/* The one answer that shows what blocks hold. Their contents are printed, and stored nowhere. */
void answer_sample(Inquiry *inquiry);
