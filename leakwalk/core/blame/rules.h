/* The user's rules about frames, and the built-in ones. */
#pragma once

#include "core/base/output.h"
#include "core/blame/source_frame.h"

typedef enum {
    RULE_ALLOC_FN,  /* The function is a wrapper: its caller gets the blame. */
    RULE_ALLOC_OBJ, /* So is every function in the object. */
    RULE_IGNORE_FN, /* What the function allocates is left out. */
} RuleKind;

#define RULE_NAMES "alloc-fn", "alloc-obj", "ignore-fn"

enum {
    ROLE_KNOWN = 1,
    ROLE_WRAPPER = 2,
    ROLE_IGNORED = 4,
    ROLE_LIBRARY = 8, /* In the standard library of C, C++, Rust or Python. */
    ROLE_MAIN = 16,
    ROLE_BELOW_MAIN = 32,
    ROLE_ALLOCATOR = 64,      /* malloc or one of its family, which is never shown. */
    ROLE_SPLIT_PART = 128,    /* The rest of a function that gcc has split, such as f.part.0. */
    ROLE_FOUND_WRAPPER = 256, /* No rule names it, but the run has shown it to be one. */
    ROLE_OTHERS = 512,        /* In an installed or bundled library, or in generated glue. */
    ROLE_INSTALLED = 1024,    /* In an interpreter, or a program or library of the system's. */
};

void rules_add(RuleKind kind, const char *pattern);
bool rules_exist(RuleKind kind);

/* Gives whether there was such a rule. */
bool rules_remove(RuleKind kind, const char *pattern);

/* Whether a frame is of the function that a user has named, as for --alloc-fn. */
bool frame_matches(const SourceFrame *frame, const char *pattern);

/* The same for an object, by its path, its file name or its soname. The soname can be NULL. */
bool object_matches(const char *pattern, const char *path, const char *soname);

unsigned rules_judge(SourceFrame *frame);

static inline bool frame_has_role(SourceFrame *frame, unsigned roles)
{
    return ((frame->roles ?: rules_judge(frame)) & roles) != 0;
}

/* Warns of each rule that has matched no frame judged so far. */
void rules_report_unmatched(void);

/* One to a line, with a remark on each of those. */
void rules_list(Output *out);
