/* All that the page shows, as JSON. report/page/model/data.ts describes it. */
#pragma once

#include "report/host/json.h"
#include "report/profiles/input.h"

/* `earlier` is the profile to compare with, or NULL. */
json_object *page_data(Input *earlier, Input *input);
