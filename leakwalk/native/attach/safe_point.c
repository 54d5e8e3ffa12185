#include "native/attach/safe_point.h"

#include <dirent.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "native/attach/objects.h"
#include "native/attach/process.h"
#include "native/library/unwind/signal_returns.h"

enum { PATIENCE_SECONDS = 5, PAUSE_MICROSECONDS = 1000, HANDLER_STACK_BYTES = 256 * 1024 };

/* libc waits for conditions, semaphores and threads with a bitset, and for its locks without. */
static bool waits_for_lock(const Wait *wait)
{
    bool is_futex = wait->number == SYS_futex;

#ifdef SYS_futex_time64
    is_futex |= wait->number == SYS_futex_time64;
#endif
    return is_futex && (wait->arguments[1] & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET;
}

/* tcmalloc takes stacks with its locks held, so unwinders count as part of the allocator. */
static bool is_allocators_file(ULong inode)
{
    Addr cursor = 0;
    Dynamic object;

    while (objects_next(&cursor, &object)) {
        if ((dynamic_find(&object, "malloc") || dynamic_find(&object, "_Unwind_Backtrace")) &&
            process_mapping_at(object.section).inode == inode)
            return true;
    }
    return false;
}

static bool has_signal_frame(Addr sp)
{
    Addr end = MIN(process_mapping_at(sp).end, sp + HANDLER_STACK_BYTES), word;
    char code[SIGNAL_RETURN_BYTES];

    for (Addr at = ROUND_UP(sp, sizeof word); at < end && process_read(&word, at, sizeof word);
         at += sizeof word) {
        if (word && process_read(code, signal_return_start(word), sizeof code) &&
            signal_return_kind(code) != RULE_NONE)
            return true;
    }
    return false;
}

/* A handler runs with its signal blocked. Either sign alone is common outside one. */
static bool may_be_in_handler(const Thread *thread)
{
    ULong handled = strtoull(process_status(thread->id, "SigCgt"), NULL, 16);

    return handled & thread->blocked_signals && has_signal_frame(registers_sp(&thread->registers));
}

static bool is_safe(const Thread *thread)
{
    ULong file = process_mapping_at(registers_pc(&thread->registers)).inode;

    if (file == process_mapping_at(process_auxiliary(AT_BASE)).inode)
        return false;
    return (thread->was_asleep || (file && !is_allocators_file(file))) &&
           !may_be_in_handler(thread);
}

static bool try_thread(pid_t id, Thread *thread)
{
    Wait wait = thread_wait(id);

    if (waits_for_lock(&wait) || !objects_are_ready() || !thread_borrow(thread, id, &wait))
        return false;
    if (objects_are_ready() && is_safe(thread))
        return true;
    thread_give_back(thread);
    return false;
}

static bool try_all(pid_t pid, Thread *thread)
{
    char path[40];

    snprintf(path, sizeof path, "/proc/%d/task", pid);

    DIR *threads = opendir(path);
    bool is_found = false;

    if (!threads)
        refuse("it has ended");
    for (const struct dirent64 *entry; !is_found && (entry = readdir64(threads));)
        is_found = entry->d_name[0] != '.' && try_thread(strtol(entry->d_name, NULL, 10), thread);
    closedir(threads);
    return is_found;
}

void safe_point_borrow(pid_t pid, Thread *thread)
{
    for (time_t start = time(NULL); !try_all(pid, thread); usleep(PAUSE_MICROSECONDS)) {
        if (time(NULL) - start > PATIENCE_SECONDS)
            refuse("for %d seconds, each of its threads was inside libc, the allocator or a signal "
                   "handler, where it is not safe to load a library. It has not been changed",
                   PATIENCE_SECONDS);
    }
}
