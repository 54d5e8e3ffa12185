/* The variable or the field that held a lost block's pointer. */
#pragma once

#include "core/model/notes.h"

/* For evidence.h: "badge" or "shop.sign.footer", or NULL if debug info does not say. */
const char *clue_pointer_name(const Clue *clue);
