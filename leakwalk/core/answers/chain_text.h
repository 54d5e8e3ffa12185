/* Chains in words. */
#pragma once

#include "core/model/chain.h"
#include "core/model/profile.h"

void chains_print_heading(Output *out, const WalkNote *walk);

/* `amount` stands before the held blocks' origin, in place of their bytes and count, unless NULL.
 */
void chain_print(Output *out, const Chain *chain, const char *amount);

/* All but its first line. */
void chain_print_links(Output *out, const Chain *chain);

/* Takes an Array of LostCycle. */
void cycles_print(Output *out, const Array *cycles);

/* "56 B", "3 x 56 B" or "100 B in 2 blocks". */
BriefText chain_link_amount(const ChainLink *link);

/* Each of these is interned and escaped. */
const char *chain_root_label(const ChainRoot *word);
const char *chain_link_origin(const ChainLink *link); /* With its type and its fields. */

/* "from LINE", after the type or else the C++ class, if there is one. */
const char *origin_label(const char *type, const char *class, const char *line);

/* ", field NAME (CONTAINER)", or "" if it says nothing. */
const char *field_remark(Field field);

/* A field's name without the "[]" of a block that is an array. It can be empty. */
const char *field_short_name(Field field);
