/* The counters: a file in memory that the library maps and writes, and that the observer reads. It
 * outlives the process, and is valid at every instant, so any ending leaves an answer.
 *
 * It starts with a header. The rest is handed out in pieces, which the journal announces: chunks of
 * sites, threads' counts, and the journal's own chunks. Each structure has the same layout for
 * every size of word. The process can write anything here, so the observer trusts none of it. */
#pragma once

#include "record/ledger/ledger.h"
#include "record/ledger/waits.h"

/* What the library needs of the options. The launcher passes it in hexadecimal. */
#define SETTINGS_VARIABLE "LEAKWALK_NATIVE_SETTINGS"

typedef struct {
    ULong sample_bytes;
    ULong first_alarm_bytes; /* Beyond what a child inherits. 0 for none. */
    ULong secret;            /* Only a process that knows it gets an observer. */
    ULong socket_name;       /* See listener_address.h. 0 after an attach. */
    uint32_t time_unit, heap_admin, most_snapshots, most_contexts;
    uint32_t write_on_signal, error_status;
    int32_t first_process, listener;
    uint8_t wants_walks, checks_leaks, traces_children;
    uint8_t follows_first; /* Through exec, though its children are not traced. */
    uint8_t looks_for_piles, follows_scripts;
    uint8_t unused[2];
} Settings;

typedef enum {
    REQUEST_START,
    REQUEST_EXIT_CALL,       /* The destructors are about to run. */
    REQUEST_END_PROFILE,     /* Answers whether this is the last thread. */
    REQUEST_FINISH,          /* Answers whether the process must fail. */
    REQUEST_INTERPRETER_END, /* It is about to free its objects. */
    REQUEST_EXEC,
    REQUEST_GROWTH, /* For --write-at and --why-at. The next two add a Look to it. */
    REQUEST_LOOK_AT_GROWTH,
    REQUEST_LOOK_AT_FALL,
    REQUEST_WRITE,    /* The next numbered files. These three answer whether they succeeded. */
    REQUEST_SNAPSHOT, /* To the file that the text names. */
    REQUEST_MARK,
    REQUEST_KINDS,
} RequestKind;

typedef enum { REQUEST_IDLE, REQUEST_BEING_MADE, REQUEST_MADE, REQUEST_ANSWERED } RequestState;

/* What the observer wants of the program's threads. They look at each call that they record. */
enum {
    WANTS_BRIEF_PAUSE = 1,  /* A thread that has waited LONGEST_PAUSE_MS ends it. */
    WANTS_LAST_PAUSE = 2,   /* The process is ending, so it may take as long as a walk does. */
    WANTS_SIGNAL_TAKEN = 4, /* That of --write-on is pending, and has been served. */
    WANTS_STOP = 8,
    WANTS_HOLD = 16, /* A thread is about to be stopped, so a brief pause must not end just now. */
    WANTS_ANY_PAUSE = WANTS_BRIEF_PAUSE | WANTS_LAST_PAUSE | WANTS_HOLD,
};

enum { LONGEST_PAUSE_MS = 45, PULSE_MS = 100 };

/* Why the counts are not whole. */
enum {
    TROUBLE_NO_MEMORY = 1,    /* Some blocks were left out. */
    TROUBLE_CUT_STACKS = 2,   /* --max-contexts was reached. */
    TROUBLE_OWN_MALLOC = 4,   /* The program's calls do not come to us. */
    TROUBLE_JOURNAL_FULL = 8, /* The counting has ended early. */
    TROUBLE_LOST_CHILD = 16,  /* A child of fork could not reach the listener. */
    TROUBLE_OWN_NEW = 32,     /* C++'s new goes straight to the allocator. */
};

typedef struct {
    ULong start, end;
} Span64;

/* The first so many of the library's spans are of the counters. */
enum { MOST_OWN_SPANS = 256, OWN_SHARED_SPANS = 64, REQUEST_TEXT_BYTES = 4096 };

typedef struct {
    /* Only the ledger's sums and the clock's base mean anything to the observer. */
    union {
        Ledger ledger;
        ULong ledger_room[32];
    };
    union {
        Clock clock;
        ULong clock_room[4];
    };

    /* The observer writes these. */
    uint32_t wants;
    uint32_t pulse; /* It changes every PULSE_MS, once there is an observer. */
    ULong journal_read;
    Long alarm_bytes; /* So large a heap makes a REQUEST_GROWTH. */
    uint32_t epoch;   /* Of the blocks that are born now. */

    uint32_t word_bytes;
    uint32_t is_counting; /* A child of fork begins at its first call that is worth recording. */
    uint32_t is_leaving;  /* It is in exec, and wants no more files. */
    uint32_t troubles;
    uint32_t signals; /* How often that of --write-on has reached our handler. */
    uint32_t folds;   /* Odd while tallies move into the ledger. */
    uint32_t request_state, request_kind, answer;
    _Alignas(8) ULong journal_end;
    Waits waits;
    ULong was_killed; /* It is ending by a signal. */

    /* Addresses in the process. */
    ULong own_address; /* Of this header. */
    ULong latest_zone;
    ULong allocator_ranges; /* A count, and so many edges: a start, its end, the next start... */
    Span64 allocator;       /* Its code and its data. */
    ULong first_break, break_address; /* The second is where the C library keeps the present one. */
    ULong allocator_is_glibc;
    Span64 start_frames;              /* Those that call main. What is in their gaps is stale. */
    Span64 own_spans[MOST_OWN_SPANS]; /* The library's memory. Some are empty. */

    char request_text[REQUEST_TEXT_BYTES];
} CountersHeader;

/* A multiple of every size of page. The journal starts after it. */
enum { COUNTERS_HEADER_BYTES = 1 << 16 };

_Static_assert(sizeof(Ledger) <= sizeof(((CountersHeader *)0)->ledger_room), "no room");
_Static_assert(sizeof(Site) == 72 && sizeof(CountersHeader) == 8656, "the layout varies");

/* What some births or deaths at one site add up to. */
typedef struct {
    ULong site;
    Long bytes, blocks;
    ULong total_bytes, total_blocks, temporary_bytes, temporary_blocks;
} Tally;

static inline void tally_add_totals(const Tally *tally, Site *site)
{
    site->total_bytes += tally->total_bytes;
    site->total_blocks += tally->total_blocks;
    site->temporary_bytes += tally->temporary_bytes;
    site->temporary_blocks += tally->temporary_blocks;
}

enum { TALLY_SLOTS = 512, MOST_TALLIES = TALLY_SLOTS / 2 };

/* One thread's changes that the ledger does not have yet. A zeroed one is empty. */
typedef struct {
    Long bytes, extra;
    ULong moved; /* Bytes born and freed, extra ones included. */
    ULong count;
    uint16_t numbers[TALLY_SLOTS]; /* By a hash of the site: a tally's, plus one. */
    Tally all[MOST_TALLIES];
} Tallies;

/* What a thread is doing. */
typedef struct {
    uint32_t kernel_id;
    uint32_t is_resizing; /* In realloc, where a block's pointers are in no block that we know. */
    /* In a call that may wait, with its registers on its stack from here up. Otherwise 0. */
    _Alignas(8) ULong waiting_sp;
    ULong exit_sp; /* The same, from when it called exit. */
} ThreadStatus;

typedef struct {
    ThreadStatus status;
    Tallies tallies;
} ThreadCounts;
