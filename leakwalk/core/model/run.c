#include "core/model/run.h"

const char *const time_unit_names[] = {"i", "ms", "B", NULL};
const char *const target_names[] = {"amd64", "x86", "arm", "arm64", NULL};
