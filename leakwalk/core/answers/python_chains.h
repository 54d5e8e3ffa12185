/* A chain through Python's objects, as a script's author would write it:
 * "app.SESSIONS (dict) -> Session.token". The parts of objects are left out. */
#pragma once

#include "core/model/chain.h"

bool chain_is_pythons(const Chain *chain);

/* Both give an Array of interned and escaped texts, which the caller deletes. The first is the
 * root's. A brief chain has at most three more, and keeps the container in which it branches. */
Array *python_chain_brief_steps(const Chain *chain);
Array *python_chain_counted_steps(const Chain *chain);
