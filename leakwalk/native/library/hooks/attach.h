/* What the library offers to `leakwalk --native --pid`, which finds these by name. */
#pragma once

#include "native/library/sharing/session.h"

typedef struct {
    char version[32]; /* The library stays loaded, and so can meet a later leakwalk. */
    Settings settings;
    Addr operators;      /* The handle of our other library, or 0. */
    bool takes_over;     /* The observer of the present session is gone. */
    bool is_only_thread; /* An older glibc does not say. */
    int32_t descriptor;  /* Of the counters, from just before the library closes it. */
} Attachment;

/* Starts a session. Gives 0, or an errno: EPROTO for another version, EBUSY if there is a session,
 * ENOSYS if malloc cannot be found, and EACCES if the program's calls cannot be redirected. */
int leakwalk_attach(Attachment *attachment);

/* Where to see whether there is a session, without stopping the process. */
typedef struct {
    const SessionState *state;
    CountersHeader *const *counters;
} SessionPlaces;

extern const SessionPlaces leakwalk_session_places;
