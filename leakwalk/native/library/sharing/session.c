/* The library keeps no descriptor, so it maps more of the file by growing the page that it has
 * mapped just past all that it has used, the *tip*. */
#include "native/library/sharing/session.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "native/library/base/own_memory.h"
#include "native/shared/journal_records.h"
#include "native/shared/listener_address.h"
#include "native/shared/system_calls.h"

/* The first spans of the library's memory. */
enum { SPAN_HEADER, SPAN_TIP, SPAN_JOURNAL, SPAN_FIRST_PIECES };

Settings settings;
CountersHeader *counters;
SessionPage session_page __attribute__((aligned(sizeof(SessionPage))));

static struct {
    int process;
    bool is_of_fork;
    ULong size, tip_offset;
    Span64 spans[OWN_SHARED_SPANS];
    unsigned span_count;
    size_t taken;
    Addr next, end; /* What is left of the latest span. */
    ULong next_offset;
} file;

static Span64 earlier_spans[OWN_SHARED_SPANS];

static void set_span(unsigned number, Addr start, size_t bytes)
{
    counters->own_spans[number] = file.spans[number] = (Span64){start, start + bytes};
}

/* The file has holes, so its size costs nothing. To pass the limit on files' sizes would raise a
 * signal, so that is lifted for the moment, as far as we may. */
static ULong set_size(int descriptor)
{
    static struct rlimit64 before, lifted;
    ULong size = 1ULL << 42;
    int programs_errno = errno;

    SYSTEM_CALL(prlimit64, 0, RLIMIT_FSIZE, NULL, &before);
    lifted = (struct rlimit64){RLIM64_INFINITY, RLIM64_INFINITY};
    if (before.rlim_cur < size && SYSTEM_CALL(prlimit64, 0, RLIMIT_FSIZE, &lifted) != 0) {
        lifted = (struct rlimit64){before.rlim_max, before.rlim_max};
        SYSTEM_CALL(prlimit64, 0, RLIMIT_FSIZE, &lifted);
        size = MIN(size, before.rlim_max);
    }
    if (ftruncate64(descriptor, (off64_t)size) != 0)
        size = 0;
    if (before.rlim_cur < 1ULL << 42)
        SYSTEM_CALL(prlimit64, 0, RLIMIT_FSIZE, &before);
    errno = programs_errno;
    return size;
}

/* The lock on the file lasts for as long as any process has it mapped, which is how the listener
 * knows that a child may still be on its way. */
int session_open(void)
{
    enum { WIPE_ON_FORK = 18 }; /* Linux has had it since 4.14. */
    int descriptor = (int)SYSTEM_CALL(memfd_create, "leakwalk", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    ULong size = descriptor < 0 ? 0 : set_size(descriptor);
    long error = descriptor < 0                     ? descriptor
                 : size < 8 * COUNTERS_HEADER_BYTES ? -EFBIG
                                                    : SYSTEM_CALL(flock, descriptor, LOCK_SH);
    char *start =
        error ? NULL : pages_map(COUNTERS_HEADER_BYTES + getpagesize(), MAP_SHARED, descriptor);

    if (!start) {
        SYSTEM_CALL(close, descriptor);
        return error ? (int)error : -ENOMEM;
    }
    if (getpagesize() == sizeof session_page)
        SYSTEM_CALL(madvise, &session_page, sizeof session_page, WIPE_ON_FORK);
    memcpy(earlier_spans, file.spans, sizeof earlier_spans);
    memset(&file, 0, sizeof file);
    file.process = getpid();
    file.size = size;
    file.tip_offset = COUNTERS_HEADER_BYTES;
    file.span_count = SPAN_FIRST_PIECES;
    counters = (CountersHeader *)start;
    counters->word_bytes = sizeof(Addr);
    counters->own_address = (Addr)counters;
    counters->journal_end = counters->journal_read = COUNTERS_HEADER_BYTES;
    set_span(SPAN_HEADER, (Addr)start, COUNTERS_HEADER_BYTES);
    set_span(SPAN_TIP, (Addr)start + COUNTERS_HEADER_BYTES, getpagesize());
    own_memory_publish(counters->own_spans);
    return descriptor;
}

/* A full queue holds the sender up, but only for a while. */
bool session_announce(int descriptor, int parent)
{
    static struct {
        ListenerAddress address;
        Greeting greeting;
        struct iovec piece;
        _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
        struct msghdr message;
    } post;
    long socket = SYSTEM_CALL(socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    long result;

    file.is_of_fork = parent != 0;
    post.address = listener_address(settings.socket_name);
    post.greeting = (Greeting){settings.secret, file.process, parent};
    post.piece = (struct iovec){&post.greeting, sizeof post.greeting};
    post.message = (struct msghdr){
        &post.address, sizeof post.address, &post.piece, 1, post.control, sizeof post.control, 0};

    struct cmsghdr *rights = CMSG_FIRSTHDR(&post.message);

    *rights = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    /* Yama lets only an ancestor read a process uninvited. Another namespace has other numbers. */
    if (SYSTEM_CALL(getppid) == 0 && getpid() != settings.first_process)
        settings.listener = 0;
    if (settings.listener)
        SYSTEM_CALL(prctl, PR_SET_PTRACER, settings.listener);
    SYSTEM_CALL(setsockopt, socket, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 1},
                sizeof(struct timeval));
    while ((result = SYSTEM_CALL(sendmsg, socket, &post.message, MSG_NOSIGNAL)) == -EINTR)
        ;
    SYSTEM_CALL(close, socket);
    return result > 0;
}

static void unmap(Span64 span)
{
    if (span.start)
        SYSTEM_CALL(munmap, (Addr)span.start, (Addr)(span.end - span.start));
}

void session_unmap_earlier(void)
{
    for (unsigned i = 0; i < OWN_SHARED_SPANS; i++)
        unmap(earlier_spans[i]);
    memset(earlier_spans, 0, sizeof earlier_spans);
}

bool session_is_for_this_process(void)
{
    return getpid() == file.process;
}

bool session_is_of_fork(void)
{
    return file.is_of_fork;
}

void session_note_trouble(unsigned trouble)
{
    __atomic_fetch_or(&counters->troubles, trouble, __ATOMIC_RELAXED);
}

/* `bytes` is a multiple of every size of page. */
static Addr map_more(unsigned span, size_t bytes, ULong *offset)
{
    size_t page = getpagesize();

    if (file.tip_offset + bytes + page > file.size)
        return 0;

    long start =
        SYSTEM_CALL(mremap, (Addr)file.spans[SPAN_TIP].start, page, bytes + page, MREMAP_MAYMOVE);

    if (is_failure(start))
        return 0;
    set_span(SPAN_TIP, start + bytes, page);
    *offset = file.tip_offset;
    file.tip_offset += bytes;

    Span64 replaced = file.spans[span];

    set_span(span, start, bytes);
    unmap(replaced);
    return start;
}

void *session_take(size_t bytes, ULong *offset)
{
    bytes = ROUND_UP(bytes, 64);
    if (file.end - file.next < bytes) {
        size_t more = ROUND_UP(MAX(bytes, file.taken / 2), 2 * JOURNAL_CHUNK_BYTES);
        Addr start = file.span_count < OWN_SHARED_SPANS
                         ? map_more(file.span_count, more, &file.next_offset)
                         : 0;

        if (!start)
            return NULL;
        file.span_count++;
        file.taken += more;
        file.next = start;
        file.end = start + more;
    }
    *offset = file.next_offset;
    file.next_offset += bytes;
    file.next += bytes;
    return (void *)(file.next - bytes);
}

void *session_take_journal_chunk(ULong *offset)
{
    return (void *)map_more(SPAN_JOURNAL, JOURNAL_CHUNK_BYTES, offset);
}

ULong session_next_offset(void)
{
    return file.tip_offset;
}
