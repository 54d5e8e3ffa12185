/* What --top knows of the process: its latest answer to `figures`, and rates from the earlier ones.
 * An answer is not trusted. A zeroed TopFigures has had none. */
#pragma once

#include "core/base/hash_table.h"
#include "native/asking/connection.h"

/* Rates are over so many answers, or as many as there have been. */
enum { ANSWERS_KEPT = 10 };

/* An amount in each of those, by the answer's number. */
typedef struct {
    Long bytes[ANSWERS_KEPT];
} Series;

typedef struct {
    HashNode node;
    const char *label; /* Interned. */
    Series series;
    Long bytes, blocks, growth;
    Long rate; /* Bytes a second. */
} TopLine;

enum { TOTAL_HEAP, TOTAL_RESIDENT, TOTALS };

typedef struct {
    Long time;
    Long bytes[TOTALS];
} TopReading;

typedef struct {
    ULong answers;
    unsigned asked_at[ANSWERS_KEPT];
    const char *command;
    Long now; /* Times are milliseconds since the process's start. */
    Long blocks, peak;
    TopLine totals[TOTALS];
    Array *readings; /* Of TopReading. */
    HashTable lines; /* Of TopLine: all that there have been. */
    struct {
        const char *name; /* NULL if there is none. */
        Long time;
    } mark;
} TopFigures;

void top_figures_take(TopFigures *figures, Connection *answer);

typedef enum { BY_SIZE, BY_RATE, BY_BLOCKS, BY_GROWTH } Order;

/* An Array of TopLine *, which the caller deletes: those that hold anything or have changed. */
Array *top_figures_sorted(const TopFigures *figures, Order order);
