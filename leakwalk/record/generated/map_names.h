/* Takes apart the names that runtimes give their code in a perf map. */
#pragma once

#include "core/model/named_code.h"

/* A name of no form that is known is kept whole. It may change the text. */
const NamedCode *map_name_parse(char *name);
