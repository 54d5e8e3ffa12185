#pragma once

#include "report/profile/profile.h"

#include <json.h>

/* What the page shows, opening on `measure`. report/page/types.d.ts describes it. */
json_object *page_data(const Profile *profile, UInt measure);
