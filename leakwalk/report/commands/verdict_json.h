/* The verdict on a file, for the summary and for the page. */
#pragma once

#include "core/verdict/verdict.h"
#include "report/host/json.h"
#include "report/profiles/input.h"

/* The caller destroys it. */
Verdict input_verdict(Input *input);

/* "findings" and "remarks". */
void json_set_verdict(json_object *object, const Verdict *verdict);
