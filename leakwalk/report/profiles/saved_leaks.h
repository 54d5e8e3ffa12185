/* What every leak check of a file needs: its book, its graph and the suppressions. */
#pragma once

#include "core/answers/losses.h"
#include "report/profiles/input.h"

/* With `whole_stacks`, blocks share a record only if all their frames agree. */
LossBook saved_leaks_book(bool (*report)(const LossReport *report, bool prints, bool is_error),
                          bool whole_stacks);

/* A large graph is read only if it may have a cycle, a clue or an explanation to show. Otherwise
 * this is NULL. */
const Graph *saved_leaks_graph(Input *input);

/* By --suppressions. */
bool saved_leak_is_suppressed(const LossRecord *record);

/* A baseline's entry. Interned. */
const char *saved_leak_suppression(const LossRecord *record);

/* An Array of const Suppression *: those of some kinds that have matched nothing so far. */
Array *suppressions_unused(unsigned kinds);

/* Lists them on standard error. */
void suppressions_report_unused(unsigned kinds);
