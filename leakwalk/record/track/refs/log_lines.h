/* One counter's log as the source lines that acquired references, and those that released them. */
#pragma once

#include "record/track/refs/ref_logs.h"
#include "record/track/refs/requesters.h"

enum { MOST_PAIRED = 64 };

/* The ContextSums of one sign that have the same requester, added up. */
typedef struct {
    const SourceNode *source;
    ContextId context; /* The first of them. */
    int sum;
    unsigned order;
    bool came_with_block; /* It is the count's first value, and the source is the allocation. */
} LineSum;

typedef struct {
    Array *acquires, *releases; /* Of LineSum. */
} LogLines;

/* Always makes both arrays. False if they cannot be paired: changes were missed, more is released
 * than acquired, or either has over MOST_PAIRED lines. */
bool log_lines_of(Arena *arena, Requesters *requesters, CounterId counter, RefLog log,
                  LogLines *lines);

static inline const LineSum *acquire_at(const LogLines *lines, unsigned index)
{
    return array_at(lines->acquires, index);
}

static inline const LineSum *release_at(const LogLines *lines, unsigned index)
{
    return array_at(lines->releases, index);
}

/* A line that both acquires and releases has two keys. */
static inline uintptr_t line_key(const LineSum *line)
{
    return (uintptr_t)line->source + (line->sum > 0);
}
