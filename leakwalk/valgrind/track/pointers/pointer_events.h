/* --track=pointers at run time: all the ways in which a pointer is stored, or is taken out of
 * memory. */
#pragma once

#include "valgrind/track/pointers/trace_sites.h"

void pointer_events_init(void);

/* Generated code leaves here what a store of any other size than a word is about to write, or what
 * an atomic one has replaced. */
enum { WIDEST_STORE = 32 };
extern UChar pointer_events_bytes[WIDEST_STORE];

/* The helpers of generated code. The first two come before the store, and the third after. */
void pointer_word_store(TraceSite *site, Addr address, Addr value);
void pointer_bytes_store(TraceSite *site, Addr address, UWord size);
void pointer_word_changed(TraceSite *site, Addr address, Addr old);

void pointer_events_before_system_write(Addr start, SizeT length);
void pointer_events_before_syscall(UInt number, const UWord *arguments);
