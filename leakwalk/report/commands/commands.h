/* leakwalk-report's commands. Each writes its answer and gives the exit status. */
#pragma once

#include "report/host/output.h"
#include "report/profiles/input.h"

typedef struct {
    Input *input;
    Input *earlier;     /* What diff or html starts from, or the file of --since. Otherwise NULL. */
    char *const *words; /* Those that are neither the command nor its file. */
    unsigned word_count;
} Request;

int command_summary(Output *out, const Request *request);
int command_top(Output *out, const Request *request);
int command_diff(Output *out, const Request *request);
int command_leaks(Output *out, const Request *request);

int command_why(Output *out, const Request *request);
int command_retainers(Output *out, const Request *request);
int command_who_points_at(Output *out, const Request *request);
int command_types(Output *out, const Request *request);
int command_idle(Output *out, const Request *request);
int command_ask(Output *out, const Request *request);

int command_massif(Output *out, const Request *request);
int command_callgrind(Output *out, const Request *request);
int command_folded(Output *out, const Request *request);
int command_pprof(Output *out, const Request *request);
int command_heap_snapshot(Output *out, const Request *request);
int command_html(Output *out, const Request *request);
