/* The answer to `figures`, which is for programs to read. Each line is a word, numbers and perhaps
 * a text, with one space between them. Times are milliseconds since the start.
 *
 *   command TEXT
 *   heap BYTES BLOCKS PEAK_BYTES
 *   reading TIME HEAP_BYTES RESIDENT_BYTES   oldest first, and the last is of now
 *   mark TIME HEAP_GROWTH NAME               the latest, if there is one
 *   line BYTES BLOCKS LABEL                  each that has live blocks
 *   growth BYTES BLOCKS LABEL                each that has changed since the mark
 *
 * A reader skips the words that it does not know. */
#pragma once

#include "core/base/output.h"
#include "core/model/profile.h"

/* `growth` is a usage since the latest mark, or NULL. */
void figures_print(Output *out, const Profile *profile, const Array *growth);
