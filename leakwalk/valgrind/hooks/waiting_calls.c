#include "valgrind/hooks/waiting_calls.h"

#include "record/ledger/waits.h"
#include "valgrind/platform/system_calls.h"

enum { TIME = 2 * sizeof(UWord), TIME64 = 2 * sizeof(ULong) };
enum { SOCKET_ACCEPT = 5, SOCKET_ACCEPT4 = 18 };

static Bool may_block(Addr timeout, SizeT size)
{
    return (!timeout || program_can_read(timeout, size)) &&
           timeout_may_block((const void *)timeout, size);
}

Bool call_waits_for_events(UInt number, const UWord *arguments)
{
    switch (number) {
    case __NR_accept:
    case __NR_accept4:
    case CALL_EPOLL_PWAIT2:
    case __NR_nanosleep:
    case __NR_clock_nanosleep:
    case CALL_CLOCK_NANOSLEEP_TIME64:
        return True;
    case __NR_socketcall:
        return arguments[0] == SOCKET_ACCEPT || arguments[0] == SOCKET_ACCEPT4;
    case __NR_poll:
        return (Int)arguments[2] != 0;
    case __NR_epoll_wait:
    case __NR_epoll_pwait:
        return (Int)arguments[3] != 0;
    case __NR_ppoll:
    case CALL_PPOLL_TIME64:
        return may_block(arguments[2], number == __NR_ppoll ? TIME : TIME64);
    case __NR__newselect:
    case __NR_pselect6:
    case CALL_PSELECT_TIME64:
        return may_block(arguments[4], number == CALL_PSELECT_TIME64 ? TIME64 : TIME);
    default:
        return False;
    }
}
