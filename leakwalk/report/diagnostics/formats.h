/* Diagnostics for other programs. docs/ci.md describes each format. */
#pragma once

#include "report/diagnostics/diagnostics.h"

/* One diagnostic as a compiler would give it: `file:line: error:`, and then notes. */
void gnu_write(Output *out, const Diagnostics *diagnostics, const Diagnostic *diagnostic);

/* SARIF 2.1.0. */
void sarif_write(Output *out, const Diagnostics *diagnostics);

/* A test case for each run, which fails if it has an error. */
void junit_write(Output *out, const Diagnostics *diagnostics);

/* In the one that --format names. */
void diagnostics_write(Output *out, const Diagnostics *diagnostics);
