/* leakwalk-report's commands. Each writes its answer and gives the exit status. */
#pragma once

#include "report/host/output.h"
#include "report/profiles/input.h"

int command_top(Output *out, const Input *input);
int command_why(Output *out, const Input *input);
int command_massif(Output *out, const Input *input);
int command_callgrind(Output *out, const Input *input);
int command_folded(Output *out, const Input *input);
int command_pprof(Output *out, const Input *input);
int command_html(Output *out, const Input *input);

/* Takes two. */
int command_diff(Output *out, const Input *inputs);
