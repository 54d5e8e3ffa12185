/* A long list of numbers in the page's JSON. It is an array of the step from each number to the
 * next, which compresses well, and it costs no JSON object for each. */
#pragma once

#include "report/host/json.h"

typedef struct Column Column;

/* The object owns it. */
Column *column_in(json_object *object, const char *key);

void column_add(Column *column, Long number);
