#pragma once

#include "valgrind/vgdb/stepping.h"
