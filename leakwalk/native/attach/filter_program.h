/* Runs a seccomp filter, which is a program of classic BPF, without knowing the call's arguments.
 */
#pragma once

#include <linux/filter.h>

#include "core/base/types.h"

/* Whether any arguments could make it kill the thread or send SIGSYS. True too for a program that
 * cannot be followed. O(length), which is at most BPF_MAXINSNS. */
bool filter_program_may_kill(const struct sock_filter *program, size_t length,
                             uint32_t architecture, uint32_t number);
