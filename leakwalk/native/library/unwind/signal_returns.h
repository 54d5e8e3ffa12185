/* Recognises the code that a signal handler returns to, whether libc or the kernel supplies it. */
#pragma once

#include "native/library/unwind/rule.h"

enum { SIGNAL_RETURN_BYTES = sizeof(Addr) == 8 ? 9 : 8 };

/* Where the code is, for a return address. */
static inline Addr signal_return_start(Addr return_address)
{
#ifdef __arm__
    return return_address & ~1UL;
#else
    return return_address;
#endif
}

/* RULE_SIGNAL, RULE_SIGNAL_INFO or RULE_NONE. */
FrameRuleKind signal_return_kind(const char code[SIGNAL_RETURN_BYTES]);
