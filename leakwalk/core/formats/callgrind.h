/* Callgrind's format, which KCachegrind and callgrind_annotate read. */
#pragma once

#include "core/base/output.h"
#include "core/formats/xtree.h"
#include "core/model/run.h"

extern bool callgrind_numbers_names; /* So that each is spelled out only once. */

void callgrind_write(Output *out, const Run *run, const Xtree *xtree);
