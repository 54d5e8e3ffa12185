#pragma once

#include "valgrind/vgdb/vgdb_pipes.h"
