/* Answers to "why is it still held", each about a different choice of blocks. */
#pragma once

#include "output/chains.h"
#include "profile/usage.h"

/* An XArray of the NodeIds of the blocks that have a matching function anywhere in their stack. */
XArray *blocks_of_function(const Blocks *blocks, const HChar *pattern);

/* Prints the chains and lost cycles of an XArray of NodeId, and deletes it. */
void why_blocks(Printer print, Folding *chains, XArray *blocks, ChainStyle style);

/* An XArray of Chain for the lines that hold the most now. */
XArray *why_find_chains(Folding *chains, UInt most_lines);

/* The first `most` lines of a usage's ranking. Deletes the usage, and gives how many it explained.
 */
UInt why_lines(Printer print, Folding *chains, XArray *usage, UInt most);

/* Picks bytes of the heap, each as likely as any other. False if it has none. */
Bool why_random(Printer print, Folding *chains, UInt picks, UInt seed);

enum { WHY_CHAINS_SHOWN = 4 };
