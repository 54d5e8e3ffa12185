/* A word of a type, as the programmer would write it. */
#pragma once

#include "core/model/chain.h"
#include "report/types/type.h"

/* Without indexes, an array's element is "[]". */
Field field_at(Type *type, size_t offset, bool with_indexes);
