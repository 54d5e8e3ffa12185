/* The listener is a process beside the program, which gives each recorded process an observer. It
 * ends when they all have. Neither is a child that the program can wait for, and neither is in its
 * session, so no key or signal for the program reaches them. */
#pragma once

#include "native/shared/counters.h"
#include "record/saving/inheritance.h"

/* What the launcher, the listener and the observers of one run share. */
typedef struct {
    int listener, first_process;
    int master; /* See record/saving/lineage.h. */
    Inheritance inheritance;
    uint32_t first_has_ended;
    unsigned first_execs;  /* How many of its programs have left by an exec that is followed. */
    bool first_has_passed; /* --error-exitcode. */
} Family;

extern volatile Family *family;

/* Before any fork. */
void family_create(void);

/* For a program that is to have the caller's number. Adds to the settings where the listener is. */
void listener_start(Settings *settings, bool is_emulated);
