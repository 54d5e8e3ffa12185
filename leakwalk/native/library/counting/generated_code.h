/* Keeps apart the calls that different generated code has made from one address.
 *
 * The observer names a call by the perf map, but reads that later. So at each stack that has such
 * code, the library looks at the map's size and puts any new one in the journal. It reads the new
 * lines only for the addresses that they reuse. It does none of that until the program opens a map.
 */
#pragma once

#include "core/base/types.h"

/* The program has opened this file. NULL stands for any that it may have before an attach. */
void generated_code_note_open(const char *path);

/* With no lock held. Gives how often an address that some node has has been reused. */
unsigned generated_code_catch_up(void);

/* The rest need the recorder's lock. Nodes must be noted in order. */
void generated_code_note_node(Addr return_address, unsigned node);
bool generated_code_is_current(Addr return_address, unsigned node);

/* For a new session's journal. */
void generated_code_start_session(void);
