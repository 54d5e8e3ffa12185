#pragma once

#include "core/model/profile.h"
#include "report/host/host.h"

#include <json.h>

/* What the page shows, opening on `measure`. report/page/types.d.ts describes it. */
json_object *page_data(const Profile *profile, unsigned measure);
