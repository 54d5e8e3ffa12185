/* The process that the recorder runs in, as a value for the scan. Its host supplies what
 * record/process/process.h asks for, and the functions below. */
#pragma once

#include "record/scan/scan.h"

/* Whoever recognises an interpreter or a runtime sets its flag here. */
extern Process own_process;

/* Every thread must be stopped. It hides the pools if the options say so, and if the walk is
 * abandoned they stay hidden until own_process_end_scan. */
void own_process_scan(Arena *arena, ScanOptions options, GraphSink *sink);
void own_process_end_scan(void);

/* Where the private, readable memory of no file that holds an address ends. 0 if there is none. */
Addr process_plain_memory_end(Addr address);

/* Each is as Process says, but the first need not ask what is readable. */
typedef void (*RunVisitor)(Addr start, Addr end, void *data);
void process_each_written_run(Arena *arena, Addr start, Addr end, RunVisitor visit, void *data);
bool process_is_in_object(Addr address, AddressRange *same);
void process_each_root_area(Arena *arena, AreaVisitor visit, void *data);
bool process_describe_word(RootArea *area, Addr address, Addr value, Root *root,
                           const char **variable);
