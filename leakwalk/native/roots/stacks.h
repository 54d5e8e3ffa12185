/* The threads' stacks, and what the threads were doing when the process was copied. The caller
 * holds the recorder's lock. */
#pragma once

#include "core/base/containers.h"
#include "core/base/range_map.h"
#include "native/attach/injector/registers.h"

/* One that the C library has mapped. It keeps it for reuse when the thread ends. */
typedef struct {
    MappedRange range;
    Addr frames_end; /* Above lie the thread's variables and its control block. */
    int kernel_id;
    unsigned serial; /* The first thread is 1. */
} ThreadStack;

extern AddressMap thread_stacks;

/* Of the thread that ran main: the kernel's number, and an address among its variables or 0. */
extern int first_thread_id;
extern Addr first_thread_variables;

/* What a thread is to run, from pthread_create until both it and its creator have seen to it. */
typedef struct {
    HashNode node; /* Keyed by its serial. */
    void *(*routine)(void *argument);
    void *argument;   /* A root until the thread has started, and then NULL. */
    unsigned creator; /* A context. */
    bool is_detached, has_given_stack, is_half_done;
} ThreadStart;

extern HashTable thread_starts;

typedef struct {
    int kernel_id;
    Addr sp; /* 0 if the thread could not be stopped, and its registers are not known. */
    Registers registers;
} SeenThread;

/* The first is the one that made the copy, and has its registers on its stack. */
typedef struct {
    SeenThread *all;
    unsigned count;
} SeenThreads;

extern SeenThreads seen_threads;

/* Comes before stack_pointer_below, and puts the registers that the callers rely on in this frame.
 */
#define SPILL_REGISTERS() __builtin_unwind_init()

/* The lowest address of the caller's frame. */
Addr stack_pointer_below(void);
