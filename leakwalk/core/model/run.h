/* The run that a file is about, as its header describes it. */
#pragma once

#include "output/file.h"

typedef struct {
    const HChar *command;
    const HChar *options; /* Those that the tool was given, or NULL. */
    const HChar *time_unit;
    Int pid;
    Bool counts_pages;
} Run;

extern Run profiled_run;

/* The "cmd:" line of massif's and callgrind's formats. */
void run_write_command(OutputFile *file);

/* Both formats' readers take # for the start of a comment. Escapes control characters too. */
const HChar *without_comment_sign(const HChar *text);
