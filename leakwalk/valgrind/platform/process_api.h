#pragma once

#include "valgrind/platform/valgrind_api.h"
