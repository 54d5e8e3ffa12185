#pragma once

#include "core/saving/scratch.h"
#include "valgrind/platform/valgrind_api.h"
