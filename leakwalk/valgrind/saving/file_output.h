#pragma once

#include "valgrind/platform/descriptors.h"
