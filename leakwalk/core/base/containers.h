/* The containers that nearly every module uses. */
#pragma once

#include "core/base/array.h"
#include "core/base/hash_table.h"
#include "core/base/table.h"
