/* The heap's ledger in the counters. Now and then its changes also go to the journal as a sample,
 * from which the observer makes the timeline, however late it comes to read them.
 *
 * A block's death can be folded in before its birth, which another thread still has. So live
 * amounts are signed.
 *
 * The caller holds the recorder's lock, but the only thread needs none to change amounts. */
#pragma once

#include "native/library/sharing/session.h"

static inline Ledger *shared_ledger(void)
{
    return &counters->ledger;
}

/* For a new session. */
void shared_ledger_start(void);

/* Makes sure that a site has counters. False if there is no memory. */
bool shared_ledger_reach(SiteId site);

/* Since the session began. */
ULong shared_ledger_milliseconds(void);

/* Sets the clock, and takes a sample if one is due. */
void shared_ledger_tick(void);

/* Empties a thread's tallies into it. */
void shared_ledger_fold(Tallies *tallies);
