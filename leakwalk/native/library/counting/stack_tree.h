/* Each distinct stack, stored once, as a node: a call and the node that it was made in. It is not
 * record/stacks/context_tree.c, because that is not usable at every instant, as it must be for the
 * child of a fork. The caller holds the recorder's lock. */
#pragma once

#include "native/shared/journal_records.h"
#include "record/ledger/sites.h"

typedef unsigned StackNode;

/* Gives 0 for a parent of 0, for a new node once there are `limit`, and if there is no memory. */
StackNode stack_tree_child(StackNode parent, Addr return_address, unsigned limit);

/* The same for a line of a script, by its number in scripts.h. */
StackNode stack_tree_line(StackNode parent, unsigned line, unsigned limit);

/* Makes it if it is new. 0 if there is no memory. */
SiteId stack_tree_site(StackNode node, Allocator allocator);

/* For a new session's journal and ledger. False if there is no memory. */
bool stack_tree_describe_all(void);
