#include "valgrind/hooks/descriptor_calls.h"

#include "record/process/memory.h"
#include "record/resources/open_descriptors.h"
#include "valgrind/platform/system_calls.h"
#include "valgrind/stacks/capture.h"

static Bool bpf_gives_descriptor(UInt command)
{
    /* BPF_MAP_CREATE, PROG_LOAD, OBJ_GET, RAW_TRACEPOINT_OPEN, BTF_LOAD, LINK_CREATE, ENABLE_STATS,
     * ITER_CREATE, TOKEN_CREATE, and the four that end in GET_FD_BY_ID. */
    static const UChar commands[] = {0, 5, 7, 17, 18, 28, 32, 33, 36, 13, 14, 19, 30};

    for (UInt i = 0; i < COUNT_OF(commands); i++) {
        if (command == commands[i])
            return True;
    }
    return False;
}

static Bool result_is_new_descriptor(UInt number, const UWord *arguments)
{
    switch (number) {
    case __NR_open:
    case __NR_creat:
    case __NR_openat:
    case CALL_OPENAT2:
    case __NR_open_by_handle_at:
    case __NR_mq_open:
    case __NR_memfd_create:
    case CALL_MEMFD_SECRET:
    case __NR_dup:
    case __NR_dup3:
    case __NR_socket:
    case __NR_accept:
    case __NR_accept4:
    case __NR_epoll_create:
    case __NR_epoll_create1:
    case __NR_eventfd:
    case __NR_eventfd2:
    case __NR_timerfd_create:
    case __NR_inotify_init:
    case __NR_inotify_init1:
    case __NR_fanotify_init:
    case __NR_perf_event_open:
    case __NR_userfaultfd:
    case CALL_IO_URING_SETUP:
    case CALL_PIDFD_OPEN:
    case CALL_PIDFD_GETFD:
    case CALL_OPEN_TREE:
    case CALL_OPEN_TREE_ATTR:
    case CALL_FSOPEN:
    case CALL_FSMOUNT:
    case CALL_FSPICK:
        return True;
    case __NR_dup2:
        return (Int)arguments[0] != (Int)arguments[1];
    case __NR_fcntl:
    case __NR_fcntl64:
        return (Int)arguments[1] == VKI_F_DUPFD || (Int)arguments[1] == VKI_F_DUPFD_CLOEXEC;
    case __NR_signalfd:
    case __NR_signalfd4:
        return (Int)arguments[0] == -1;
    case CALL_LANDLOCK_CREATE_RULESET:
        return (UInt)arguments[2] == 0;
    case __NR_bpf:
        return bpf_gives_descriptor(arguments[0]);
    default:
        return False;
    }
}

/* The kernel has written their numbers into the program's memory. */
static void note_stored(ThreadId thread, Addr numbers, SizeT count)
{
    Int number;

    for (SizeT i = 0; i < count && memory_read(numbers + i * sizeof number, &number, sizeof number);
         i++)
        descriptor_note_open(number, capture_thread(thread));
}

/* The kernel has cut the message's control length to what it wrote. */
static void note_received(ThreadId thread, Addr message)
{
    enum { SCM_PIDFD = 4 };
    struct vki_msghdr header;
    struct vki_cmsghdr part;

    if (!program_can_read(message, sizeof header))
        return;
    header = *(const struct vki_msghdr *)message;
    for (SizeT at = 0; at + sizeof part <= header.msg_controllen;
         at += VKI_CMSG_ALIGN(part.cmsg_len)) {
        Addr start = (Addr)header.msg_control + at;

        if (!memory_read(start, &part, sizeof part) || part.cmsg_len < sizeof part ||
            part.cmsg_len > header.msg_controllen - at)
            return;
        if (part.cmsg_level == VKI_SOL_SOCKET &&
            (part.cmsg_type == VKI_SCM_RIGHTS || part.cmsg_type == SCM_PIDFD))
            note_stored(thread, start + sizeof part, (part.cmsg_len - sizeof part) / sizeof(Int));
    }
}

static void note_call(ThreadId thread, UInt number, const UWord *arguments, UWord result)
{
    enum { CLOSE_RANGE_CLOEXEC = 4, CLONE_PIDFD = 0x1000 };

    switch (number) {
    case __NR_pipe:
    case __NR_pipe2:
        note_stored(thread, arguments[0], 2);
        break;
    case __NR_socketpair:
        note_stored(thread, arguments[3], 2);
        break;
    case __NR_clone:
        note_stored(thread, arguments[2], result && (arguments[0] & CLONE_PIDFD));
        break;
    case __NR_recvmsg:
        note_received(thread, arguments[1]);
        break;
    case __NR_recvmmsg:
    case __NR_recvmmsg_time64:
        for (UWord i = 0; i < result; i++)
            note_received(thread, arguments[1] + i * sizeof(struct vki_mmsghdr));
        break;
    case CALL_CLOSE_RANGE:
        if (!(arguments[2] & CLOSE_RANGE_CLOEXEC))
            descriptors_note_close(arguments[0], arguments[1]);
        break;
    default:
        if (result_is_new_descriptor(number, arguments))
            descriptor_note_open((Int)result, capture_thread(thread));
    }
}

/* x86's socketcall takes the kind of call, and the address of its arguments. */
static void note_socket_call(ThreadId thread, UWord kind, Addr list, UWord result)
{
    static const struct {
        UInt kind, number, count;
    } calls[] = {{1, __NR_socket, 0},   {5, __NR_accept4, 0},  {8, __NR_socketpair, 4},
                 {17, __NR_recvmsg, 2}, {18, __NR_accept4, 0}, {19, __NR_recvmmsg, 2}};
    UWord arguments[4] = {0};

    for (UInt i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i].kind == kind && memory_read(list, arguments, calls[i].count * sizeof(UWord)))
            note_call(thread, calls[i].number, arguments, result);
    }
}

void descriptor_calls_before(UInt number, const UWord *arguments)
{
    if (number == __NR_close)
        descriptors_note_close(arguments[0], arguments[0]);
}

void descriptor_calls_after(ThreadId thread, UInt number, const UWord *arguments, UWord result)
{
    if (number == __NR_socketcall)
        note_socket_call(thread, arguments[0], arguments[1], result);
    else
        note_call(thread, number, arguments, result);
}
