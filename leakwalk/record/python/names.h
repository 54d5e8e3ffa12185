/* What CPython's objects say of a heap: which blocks are parts of which objects, what their words
 * are called, and which variables are roots. The only texts are types' names and identifiers.
 *
 * O(objects + attributes). In a version that is not known, there are only the objects' types. */
#pragma once

#include "record/python/variables.h"

/* A word that has a name such as "Session.token". With none, it is to be passed over: it is a weak
 * reference, or a variable that is a root. */
typedef struct {
    Addr place;
    const char *name;
} PythonWord;

/* An object, or a part of one. Only [start, end) can have pointers: the rest of its block is text,
 * numbers, or what an earlier block has left there. */
typedef struct {
    const char *class;
    Addr start, end;
    Addr owner;  /* The only object whose pointer holds it, or 0 if it is an object itself. */
    Addr object; /* Then this is its address. */
} PythonPart;

/* The first claim of a block is the best. One with no owner only changes an object's class. */
typedef void (*PartVisitor)(const PythonPart *part, void *data);

typedef struct {
    Identifiers identifiers;
    Table objects;
    HashTable classes;
    PartVisitor visit_part;
    void *data;

    /* These are the results. */
    Array *words;     /* Of PythonWord, in order of place. A place can come twice. */
    Array *variables; /* Of PythonVariable, in the order of their roots' kinds. */
} PythonNames;

/* All of it is in the arena. */
PythonNames *python_names_start(Process *process, Arena *arena);

/* Takes each block in turn. The class is NULL unless it holds an object. */
PythonPart python_names_meet(PythonNames *names, const Block *block);

void python_names_finish(PythonNames *names, PartVisitor visit, void *data);
