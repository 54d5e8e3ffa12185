/* Monitor commands: finds the one that was typed, and gives commands what they share. */
#pragma once

#include "record/heap/marks.h"
#include "valgrind/platform/outputs.h"
#include "valgrind/platform/valgrind_api.h"

void monitor_run(const HChar *line);

/* vgdb exits with 0 whatever happens, so scripts test for this message's prefix. */
void monitor_error(const HChar *format, ...) PRINTF_CHECK(1, 2);

/* Takes the next word off the arguments, or gives NULL. */
HChar *monitor_word(HChar **arguments);

/* Each of these reports its own error, and then gives False. */
Bool monitor_count(const HChar *word, UInt *count); /* With no word, leaves the default. */
Bool monitor_address(const HChar *word, Addr *address);
Bool monitor_no_more(HChar *arguments);

/* Reads "[NAME] [N]". Gives NULL after an error. */
const Mark *monitor_mark_and_count(HChar *arguments, UInt *count);

/* `error` is NULL if the file was written. */
void monitor_report_file(const HChar *path, const HChar *error);
