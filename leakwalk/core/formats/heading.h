/* What massif's and callgrind's formats have in common. */
#pragma once

#include "core/base/output.h"
#include "core/model/run.h"

/* The "cmd:" line. */
void heading_write_command(Output *out, const Run *run);

/* Both formats' readers take # for the start of a comment. Escapes control characters too. */
const char *without_comment_sign(const char *text);
