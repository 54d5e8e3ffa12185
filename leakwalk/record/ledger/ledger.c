#include "profile/ledger.h"

Ledger ledger = {.alarm_bytes = ~0ULL};

void ledger_stack_grew(Addr start, SizeT bytes)
{
    (void)start;
    ledger.live.stacks += bytes;
    ledger_commit(bytes, 0);
}

/* A stack can shrink past the point at which we began to count it. */
void ledger_stack_shrank(Addr start, SizeT bytes)
{
    (void)start;
    bytes = MIN(bytes, ledger.live.stacks);

    ledger.live.stacks -= bytes;
    ledger_commit(0, bytes);
}
