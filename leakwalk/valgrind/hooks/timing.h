#pragma once

#include "valgrind/platform/clock.h"
