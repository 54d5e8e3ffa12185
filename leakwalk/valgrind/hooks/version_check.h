#pragma once

#include "valgrind/platform/version_check.h"
