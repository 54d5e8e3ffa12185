/* A question that is being answered: who answers it, where the answer goes, and the words that are
 * still to be read. The questions are the monitor commands, whichever program is asked. */
#pragma once

#include "core/base/output.h"
#include "core/graph/graph.h"
#include "core/model/profile.h"

typedef struct Inquiry Inquiry;

/* An array of these ends with one that has no name. */
typedef struct {
    const char *name;
    void (*answer)(Inquiry *inquiry);
    const char *arguments, *meaning; /* For help. Only for a command that the common table lacks. */
    const char *why_withheld;        /* In place of an answer. It follows "is not available: ". */
} Command;

typedef void (*GraphAnswer)(const Graph *graph, void *data);

/* A live process or a file, as the common answers see it. */
typedef struct {
    /* It lasts until the question is answered. It has at least the run, the live and peak measures,
     * the histories and the marks, and if asked what was recorded of use. */
    const Profile *(*profile)(Inquiry *inquiry, bool with_use);
    /* Calls `answer` with the heap's graph, or else says why not and fails the inquiry. */
    void (*walk)(Inquiry *inquiry, bool needs_pointers, GraphAnswer answer, void *data);
    /* A usage, which the caller deletes. If the function is NULL, "growth" and "line" are no words
     * of why's. */
    Array *(*growth_since)(Inquiry *inquiry, const MarkNote *mark);
    /* Takes an error in place of the output. Can be NULL. */
    void (*take_error)(const char *message);

    const Command *commands;  /* They come before the common table. */
    const Command *overrides; /* They come before both. Either list can be NULL. */
    const char *why_withheld; /* For a command that nothing answers. */
    unsigned rows;            /* Of a listing, unless the question says. 0 for each one's own. */
    unsigned callers;         /* Shown under a line. */
} Respondent;

struct Inquiry {
    const Respondent *respondent;
    Output *out;
    char *rest;             /* Trimmed. Reading a word changes the text. */
    const char *separators; /* Of words. NULL for spaces and tabs. */
    bool has_failed;
};

/* vgdb exits with 0 whatever happens, so scripts test for this. */
#define ERROR_PREFIX "leakwalk: error: "

/* Prints that prefix and the message. */
void inquiry_fail(Inquiry *inquiry, const char *format, ...) PRINTF_LIKE(2, 3);

/* Takes the next word, or gives NULL. */
char *inquiry_word(Inquiry *inquiry);

/* Takes the next word only if it is this one. */
bool inquiry_takes(Inquiry *inquiry, const char *word);

/* Each of these fails the inquiry if it gives false or NULL. */

bool inquiry_ends(Inquiry *inquiry);

/* A number from 1. With no word, it leaves the count as it is. */
bool inquiry_count_in(Inquiry *inquiry, const char *word, unsigned *count);

/* These three read all the rest: "[N]", "ADDR" and "[NAME] [N]". `usual` stands for a missing N,
 * unless the respondent has its own. With no NAME, the mark is the latest. */
bool inquiry_rows(Inquiry *inquiry, unsigned usual, unsigned *rows);
bool inquiry_address(Inquiry *inquiry, Addr *address);
bool inquiry_mark_and_rows(Inquiry *inquiry, unsigned usual, MarkNote *mark, unsigned *rows);

/* The mark of that name, or with NULL the latest. NULL if there is none. */
const MarkNote *profile_find_mark(const Profile *profile, const char *name);
