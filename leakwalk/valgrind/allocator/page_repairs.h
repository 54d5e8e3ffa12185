/* Undoes what the program has done to the pages of a block, as the C library does by unmapping a
 * large one: see pages_note_altered in record/blocks/pages.h. */
#pragma once

void page_repairs_init(void);
