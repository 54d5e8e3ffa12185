/* Roots: the memory and registers through which the program can reach its heap. */
#pragma once

#include "base/program_memory.h"
#include "stacks/calls.h"
#include "walk/kind_names.h"

/* Words that share a name: one variable, one stack frame, one mapping. Where a global has no
 * symbol, each word is a root of its own. */
typedef struct {
    RootKind kind;
    UInt thread_serial;
    Addr start;
    Addr frame_return; /* Of a stack frame: where its function is, or 0. */
} Root;

/* A stretch of root memory, all of one kind. */
typedef struct {
    Root root;
    ThreadId thread; /* Of a stack whose frames are known. */
} RootArea;

typedef void (*AreaVisitor)(const RootArea *area, Addr start, Addr end, void *data);

/* The range of ROOT_REGISTERS is a copy in the tool's memory. Other ranges may not be readable. */
void roots_each_area(AreaVisitor visit, void *data);

/* The root that a word of an area belongs to. */
Root root_of_word(const RootArea *area, Addr word);

static inline Bool roots_are_one(const Root *first, const Root *second)
{
    return first->kind == second->kind && first->start == second->start &&
           first->thread_serial == second->thread_serial;
}
