/* What --track=use learns: how each context's blocks were used, how large they were, and how long
 * they lived. Times are in the run's unit. */
#pragma once

#include "core/model/run.h"
#include "core/model/shares.h"

/* A block is of the first kind that fits it. */
typedef enum {
    USE_NEVER_TOUCHED,
    USE_NEVER_READ,
    USE_IDLE, /* Not accessed for most of the run. */
    USE_BUSY,
} UseKind;
enum { UNUSED_KINDS = USE_BUSY, USE_KINDS };

typedef enum {
    FATE_LIVE,
    FATE_FREED_LATE, /* After it had been held unused for most of the run. */
    FATE_FREED,      /* Or resized, which counts as the birth of another block. */
} Fate;

/* For the profile file and JSON. Both end with NULL. */
extern const char *const use_kind_names[];
extern const char *const fate_names[];

/* A size's class is its number of binary digits, and a lifetime's its number of decimal ones. */
enum { SIZE_CLASSES = 65, LIFETIME_CLASSES = 21 };

static inline unsigned size_class_of(ULong size)
{
    return size ? 64 - __builtin_clzll(size) : 0;
}

static inline unsigned lifetime_class_of(ULong lifetime)
{
    unsigned digits = 0;

    for (ULong least = 1; digits < LIFETIME_CLASSES - 1 && lifetime >= least; least *= 10)
        digits++;
    return digits;
}

/* The shortest lifetime of a class. */
ULong lifetime_class_start(unsigned class);

typedef struct {
    ULong smallest, largest;
} SizeRange;

/* Blocks of one context that agree in kind, fate and both classes. */
typedef struct {
    Share share;
    SizeRange sizes;
    uint8_t lifetime_class; /* For live blocks, of their age. */
    uint8_t kind;           /* A UseKind. */
    uint8_t fate;           /* A Fate. */
} UseGroup;

/* Whether its blocks are what the `idle` answers rank. */
static inline bool use_group_is_held_unused(const UseGroup *group)
{
    return group->kind != USE_BUSY && group->fate != FATE_FREED;
}

/* Every block that was ever counted is in one group. */
typedef struct {
    Array *groups; /* Of UseGroup. NULL if use was not tracked. */
    ULong time;    /* How long the run has lasted. */
} UseProfile;

void use_profile_destroy(UseProfile *use);

/* The groups of a line, or of any other contexts, together. A zeroed one is empty. */
typedef struct {
    Share all;
    Share held_unused[UNUSED_KINDS]; /* Live, or freed late. */
    Share freed_late[UNUSED_KINDS];  /* A part of those. */
    Share freed_unused[USE_IDLE];    /* Freed sooner. */
    struct {
        ULong blocks;
        SizeRange range;
    } sizes[SIZE_CLASSES];
    ULong lifetimes[LIFETIME_CLASSES]; /* Of freed blocks. */
    ULong ages[LIFETIME_CLASSES];      /* Of live ones. */
} UseSum;

void use_sum_add(UseSum *sum, const UseGroup *group);

/* What a graph keeps of a live block, as the amount of its NOTE_USE. */
typedef struct {
    UseKind kind;
    Epoch epoch; /* Of its latest access, or of its birth if that is later. */
} BlockUse;

static inline uint32_t block_use_pack(BlockUse use)
{
    return use.epoch * USE_KINDS + use.kind;
}

static inline BlockUse block_use_unpack(uint32_t amount)
{
    return (BlockUse){amount % USE_KINDS, amount / USE_KINDS};
}
