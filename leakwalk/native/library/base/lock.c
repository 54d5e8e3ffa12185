#include "native/library/base/lock.h"

#include <linux/futex.h>
#include <signal.h>

#include "native/shared/system_calls.h"

enum { FREE, HELD, AWAITED };

void lock_take(Lock *lock)
{
    if (__atomic_compare_exchange_n(lock, &(Lock){FREE}, HELD, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_RELAXED))
        return;
    while (__atomic_exchange_n(lock, AWAITED, __ATOMIC_ACQUIRE) != FREE)
        SYSTEM_CALL(futex, lock, FUTEX_WAIT_PRIVATE, AWAITED);
}

void lock_release(Lock *lock)
{
    if (__atomic_exchange_n(lock, FREE, __ATOMIC_RELEASE) == AWAITED)
        SYSTEM_CALL(futex, lock, FUTEX_WAKE_PRIVATE, 1);
}

static uint32_t ignored_signals;

void signals_note_ignored(int number, bool is_ignored)
{
    uint32_t bit = number > 0 && number <= SIGSYS ? 1U << (number - 1) : 0;

    if (is_ignored)
        __atomic_fetch_or(&ignored_signals, bit, __ATOMIC_RELAXED);
    else
        __atomic_fetch_and(&ignored_signals, ~bit, __ATOMIC_RELAXED);
}

ULong signals_block_all(void)
{
    ULong blocked = ~(ULong)__atomic_load_n(&ignored_signals, __ATOMIC_RELAXED), before;

    SYSTEM_CALL(rt_sigprocmask, SIG_BLOCK, &blocked, &before, sizeof before);
    return before;
}

void signals_restore(ULong mask)
{
    SYSTEM_CALL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

ULong lock_take_unsignalled(Lock *lock)
{
    ULong before = signals_block_all();

    lock_take(lock);
    return before;
}

void lock_release_unsignalled(Lock *lock, ULong signals)
{
    lock_release(lock);
    signals_restore(signals);
}

static Lock recorders;
static __thread volatile bool has_recorders;

void recorder_lock(void)
{
    lock_take(&recorders);
    has_recorders = true;
}

void recorder_unlock(void)
{
    has_recorders = false;
    lock_release(&recorders);
}

bool recorder_lock_is_ours(void)
{
    return has_recorders;
}

void recorder_lock_forget(void)
{
    recorders = FREE;
}
