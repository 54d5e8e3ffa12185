#pragma once

#include "report/commands/json.h"
#include "report/profiles/input.h"

/* What the page shows, opening on `measure`. report/page/types.d.ts describes it. */
json_object *page_data(Input *input, Measure measure);
