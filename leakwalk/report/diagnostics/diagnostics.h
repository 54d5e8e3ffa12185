/* What one run or hundreds have found, with each leak once. Two leaks are one if the same line is
 * to blame, whatever called it. All text is interned and escaped. */
#pragma once

#include "core/answers/losses.h"
#include "core/blame/view.h"
#include "report/host/host.h"

typedef struct {
    const char *rule;    /* A leak kind's or a finding's name, or "not-checked". */
    const char *meaning; /* Of the rule. */
    bool is_error, is_leak;
    Resource resource;
    Share amount;       /* Of a leak, in all the runs. Otherwise in the run that had most. */
    View allocation;    /* The largest stack, from the line to blame. It can be empty. */
    SourceFrame *place; /* The line to fix, or NULL. */
    Array *clues;       /* Of Clue, or NULL. The first is the answer. */
    const char *sentence;
    Array *details; /* Of const char *. */
    Array *runs;    /* Of unsigned: their numbers, in order. */
} Diagnostic;

typedef struct {
    Array *all;      /* Of Diagnostic: errors first, and then the largest. */
    Array *commands; /* Of const char *, by run. Runs of one command, as after a fork, are one. */
    Share suppressed;
} Diagnostics;

static inline Diagnostic *diagnostic_at(const Diagnostics *diagnostics, size_t index)
{
    return ARRAY_AT(Diagnostic, diagnostics->all, index);
}

/* The clue that names the line to fix, or NULL. */
const Clue *diagnostic_clue(const Diagnostic *diagnostic);

/* The stack of the line to fix: that clue's, or else the allocation's. */
View diagnostic_view(const Diagnostic *diagnostic);

/* The variable or the field that had the pointer, or NULL. */
const char *diagnostic_variable(const Diagnostic *diagnostic);

/* The command of the diagnostic's run of that index. */
const char *diagnostic_command(const Diagnostics *diagnostics, const Diagnostic *diagnostic,
                               size_t index);

/* "In 2 of 300 runs: ./a, ./b". Without -v it names only the first few. */
const char *diagnostic_runs_text(const Diagnostics *diagnostics, const Diagnostic *diagnostic);

size_t diagnostics_count_errors(const Diagnostics *diagnostics);
