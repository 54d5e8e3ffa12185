#include "native/library/unwind/signal_returns.h"

#include <string.h>

typedef struct {
    FrameRuleKind kind;
    unsigned size;
    const char *code;
} SignalReturn;

#define CODE(bytes) sizeof(bytes) - 1, bytes

/* Each loads the number of sigreturn or rt_sigreturn, and makes the system call. */
static const SignalReturn signal_returns[] = {
#if defined __x86_64__
    {RULE_SIGNAL_INFO, CODE("\x48\xc7\xc0\x0f\0\0\0\x0f\x05")},
#elif defined __i386__
    {RULE_SIGNAL, CODE("\x58\xb8\x77\0\0\0\xcd\x80")},
    {RULE_SIGNAL_INFO, CODE("\xb8\xad\0\0\0\xcd\x80")},
#elif defined __aarch64__
    {RULE_SIGNAL_INFO, CODE("\x68\x11\x80\xd2\x01\0\0\xd4")},
#else
    {RULE_SIGNAL, CODE("\x77\x70\xa0\xe3\0\0\0\xef")},
    {RULE_SIGNAL, CODE("\x4f\xf0\x77\x07\0\xdf")},
    {RULE_SIGNAL_INFO, CODE("\xad\x70\xa0\xe3\0\0\0\xef")},
    {RULE_SIGNAL_INFO, CODE("\x4f\xf0\xad\x07\0\xdf")},
#endif
};

FrameRuleKind signal_return_kind(const char code[SIGNAL_RETURN_BYTES])
{
    for (unsigned i = 0; i < COUNT_OF(signal_returns); i++) {
        if (memcmp(code, signal_returns[i].code, signal_returns[i].size) == 0)
            return signal_returns[i].kind;
    }
    return RULE_NONE;
}
