#include "native/launcher/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "core/base/text.h"
#include "core/options/options.h"
#include "native/launcher/streams.h"
#include "native/observer/base/host.h"
#include "native/observer/process/proc.h"
#include "native/observer/serving/observer.h"
#include "native/shared/listener_address.h"
#include "native/shared/system_calls.h"
#include "record/saving/lineage.h"
#include "record/saving/recorder.h"

/* Most children of fork call exec sooner than this, and then need no observer. */
enum { CHILD_GRACE_MS = 100 };

/* A traced program has no counters from exec until it has started. */
enum { EXEC_GRACE_MS = 2000 };

/* How long an heir waits in all for its ancestors' observers to end. */
enum { ANCESTORS_GRACE_MS = 10000 };

typedef struct {
    Observed observed;
    Greeting greeting;
    Lineage lineage;
    unsigned greeted_at;
    int observer; /* Or 0. */
} Member;

volatile Family *family;

static struct {
    int socket, children;
    ULong secret;
    bool is_emulated, has_met_first;
    Array *members;
    unsigned first_programs; /* How many have greeted from the first process. */
    Member own;              /* In an observer. */
} listener;

static bool process_is_gone(int process)
{
    const char *status = proc_text("/proc/%d/status", process);

    return !*status || (*proc_field(status, "State") == 'Z' &&
                        text_starts_with(proc_field(status, "Threads"), "1\n"));
}

/* The observer of a process that was killed writes its files after it has gone. */
static bool observers_have_gone(int process)
{
    static unsigned waited_ms;

    for (size_t i = 0; i < array_size(listener.members); i++) {
        Member *member = array_at(listener.members, i);

        if (member->observed.pid != process)
            continue;
        while (member->observer && !process_is_gone(member->observer)) {
            if (waited_ms == ANCESTORS_GRACE_MS)
                return false;
            poll(NULL, 0, 1);
            waited_ms++;
        }
        member->observer = 0; /* Its number may be used again. */
    }
    return true;
}

static bool ancestor_is_gone(int process)
{
    return process_is_gone(process) && observers_have_gone(process);
}

bool process_has_plain_name(void)
{
    return lineage_has_plain_name(&listener.own.lineage, listener.own.observed.pid,
                                  family ? family->master : 0, ancestor_is_gone);
}

static void on_observers_tick(void)
{
    if (family->first_has_ended)
        streams_release_log(proc.pid);
}

static void note_end_of_first(void)
{
    family->first_has_ended = true;
    futex_wake((uint32_t *)&family->first_has_ended);
}

/* It stays until no child of its process can still be on its way to the listener. */
__attribute__((noreturn)) static void become_observer(const Member *member)
{
    listener.own = *member;
    close(listener.socket);
    close(listener.children);
    for (size_t i = 0; i < array_size(listener.members); i++) {
        Member *other = array_at(listener.members, i);

        if (other != member)
            counters_file_close(&other->observed.counters);
    }
    streams_regain_log(member->observed.pid);
    options.traces_children |=
        member->observed.pid == family->first_process && observer_follows_first();

    Observation observation = observe(member->observed);

    bool is_first = member->observed.pid == family->first_process;

    if (is_first && options.traces_children && counters_file.header->is_leaving) {
        __atomic_fetch_add(&family->first_execs, 1, __ATOMIC_RELAXED);
    } else if (is_first) {
        family->first_has_passed = observation.outcome == ENDING_CLEAN;
        note_end_of_first();
    }
    streams_close_all();
    counters_file_is_unmapped(&counters_file, true);
    _exit(0);
}

static void stop_member(Member *member)
{
    volatile CountersHeader *header = member->observed.counters.header;

    __atomic_fetch_or(&header->wants, WANTS_STOP, __ATOMIC_SEQ_CST);
    __atomic_fetch_and(&header->wants, ~WANTS_ANY_PAUSE, __ATOMIC_SEQ_CST);
    futex_wake((uint32_t *)&header->wants);
    futex_wake((uint32_t *)&header->request_state);
}

static void drop_member(size_t index)
{
    Member *member = array_at(listener.members, index);

    stop_member(member);
    counters_file_close(&member->observed.counters);
    array_remove(listener.members, index);
}

/* Gives whether it still waits for one. */
static bool start_observer_if_due(size_t index)
{
    Member *member = array_at(listener.members, index);
    volatile CountersHeader *header = member->observed.counters.header;
    bool is_unmapped = counters_file_is_unmapped(&member->observed.counters, false);

    if (member->observed.is_fork && is_unmapped && (header->is_leaving || !header->is_counting)) {
        drop_member(index);
        return false;
    }
    if (member->observed.is_fork && !is_unmapped && header->request_state != REQUEST_MADE &&
        (header->is_leaving || platform_milliseconds() - member->greeted_at < CHILD_GRACE_MS))
        return true;
    if ((member->observer = fork()) == 0)
        become_observer(member);
    if (member->observer < 0) {
        print(platform_log(),
              "Error: process %d is not recorded, since leakwalk cannot fork: %s.\n",
              member->observed.pid, strerror(errno));
        drop_member(index);
    }
    return false;
}

/* A traced program is as far from the first process as can be, unless it is that. */
static Lineage lineage_of(const Member *child)
{
    Lineage lineage = {.generation = child->observed.pid == family->first_process ? 0 : ~0U / 2};

    for (size_t i = array_size(listener.members); child->observed.is_fork && i-- > 0;) {
        Member *parent = array_at(listener.members, i);

        if (parent->greeting.process != child->greeting.parent)
            continue;
        if (!family->master && lineage_makes_master(&parent->lineage, process_is_gone))
            family->master = parent->observed.pid;
        lineage = parent->lineage;
        lineage_descend(&lineage, parent->observed.pid,
                        child->greeting.process == child->observed.pid);
        parent->lineage.last_child = child->observed.pid;
        break;
    }
    return lineage;
}

/* Anyone can send to the socket. False if there is no message. */
static bool take_greeting(void)
{
    Member member = {
        .observed = {.is_emulated = listener.is_emulated, .on_tick = on_observers_tick},
        .greeted_at = platform_milliseconds()};
    _Alignas(
        struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof(int))];
    struct msghdr message = {.msg_iov = &(struct iovec){&member.greeting, sizeof member.greeting},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t size = recvmsg(listener.socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    bool is_ours = size == sizeof member.greeting && member.greeting.secret == listener.secret;
    int descriptor = -1;

    for (struct cmsghdr *part = size < 0 ? NULL : CMSG_FIRSTHDR(&message); part;
         part = CMSG_NXTHDR(&message, part)) {
        const int *numbers = (const int *)CMSG_DATA(part);

        if (part->cmsg_type == SCM_CREDENTIALS)
            member.observed.pid = *numbers;
        for (size_t i = 0;
             part->cmsg_type == SCM_RIGHTS && CMSG_LEN(i * sizeof(int)) < part->cmsg_len; i++) {
            if (is_ours && descriptor < 0)
                descriptor = counters_file_reopen(text_brief("/proc/self/fd/%d", numbers[i]));
            close(numbers[i]);
        }
    }
    if (descriptor >= 0 && counters_file_open(&member.observed.counters, descriptor)) {
        member.observed.is_fork = member.greeting.parent != 0;
        member.lineage = lineage_of(&member);
        listener.has_met_first = true;
        listener.first_programs += member.observed.pid == family->first_process;
        array_add(listener.members, &member);
    }
    return size >= 0;
}

static void bury_observers(void)
{
    struct signalfd_siginfo signals[8];
    int status;

    while (read(listener.children, signals, sizeof signals) > 0)
        ;
    for (int observer; (observer = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
        if (WIFSTOPPED(status)) { /* It may have stopped the program's threads. */
            kill(observer, SIGCONT);
            continue;
        }
        while (take_greeting()) /* Its children need it for their lineage. */
            ;
        for (size_t i = array_size(listener.members); i-- > 0;) {
            const Member *member = array_at(listener.members, i);

            if (member->observer != observer)
                continue;
            if (status != 0)
                print(
                    platform_log(),
                    "Error: the observer of process %d has died, so that is no longer recorded.\n",
                    member->observed.pid);
            drop_member(i);
        }
    }
}

/* Gives how long to wait for news, or -1 if all is over. */
static int look_at_members(void)
{
    static unsigned last_seen_at;
    bool any_waits = false;

    for (size_t i = array_size(listener.members); i-- > 0;) {
        if (!ARRAY_AT(Member, listener.members, i)->observer)
            any_waits |= start_observer_if_due(i);
    }

    bool may_start = options.traces_children || observer_follows_first() || !listener.has_met_first;
    bool first_is_gone = family->first_has_ended || process_is_gone(family->first_process);

    if (first_is_gone && !listener.has_met_first && !take_greeting()) {
        print(platform_log(),
              "Error: nothing was recorded, since leakwalk's library did not start "
              "in the program, or could not make its counters, as under a small ulimit -f.\n");
        return -1;
    }
    if (first_is_gone && !family->first_has_ended &&
        family->first_execs == listener.first_programs && !take_greeting()) {
        print(platform_log(),
              "Warning: the program that was started by exec was not recorded or "
              "checked for leaks. It may be static, setuid or for another target.\n");
        note_end_of_first();
    }
    if (first_is_gone && (family->first_has_ended || !array_size(listener.members))) {
        note_end_of_first();
        streams_release_log(0);
    }
    if (array_size(listener.members) || (may_start && !first_is_gone))
        last_seen_at = platform_milliseconds();
    else if (!options.traces_children || platform_milliseconds() - last_seen_at > EXEC_GRACE_MS)
        return -1;
    return any_waits                       ? 2
           : !array_size(listener.members) ? 20
           : family->first_has_ended       ? 60000
                                           : 500;
}

__attribute__((noreturn)) static void run(void)
{
    sigset_t all;

    setsid();
    prctl(PR_SET_NAME, "leakwalk");
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    signal(SIGCHLD, SIG_DFL); /* If it were ignored, waitpid would fail. */
    sigemptyset(&all);
    sigaddset(&all, SIGCHLD);
    streams_keep_only_ours(listener.socket);
    host_allow_descriptors();
    listener.children = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    listener.members = NEW_ARRAY(Member);
    log_name_process(family->first_process);
    for (int wait = 20; wait >= 0; wait = look_at_members()) {
        poll((struct pollfd[]){{listener.socket, POLLIN, 0}, {listener.children, POLLIN, 0}}, 2,
             wait);
        for (unsigned i = 0; i < 100 && take_greeting(); i++)
            ;
        bury_observers();
    }
    note_end_of_first();
    _exit(0);
}

void family_create(void)
{
    family = mmap(NULL, sizeof *family, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (family == MAP_FAILED)
        fail(1, "there is no memory");
    inheritance = &family->inheritance;
}

/* A child that signals nobody when it ends is hidden from wait. qemu-user has no such child. */
static int fork_unseen(void)
{
    long child = listener.is_emulated ? -1 : syscall(SYS_clone, 0, 0, 0, 0, 0);

    return child < 0 ? fork() : (int)child;
}

/* An orphan would come back to a program that reaps orphans, as a child that it can see. */
static void fork_listener(void)
{
    int reaps = getpid() == 1;

    if (!reaps)
        prctl(PR_GET_CHILD_SUBREAPER, &reaps);

    int child = fork_unseen();

    if (child == 0) {
        int grandchild = reaps ? 0 : fork();

        if (grandchild == 0)
            run();
        family->listener = grandchild;
        _exit(0);
    }
    if (reaps || child < 0)
        family->listener = child;
    else
        waitpid(child, NULL, __WALL);
    if (family->listener <= 0)
        fail(1, "cannot start a process to observe the program");
}

void listener_start(Settings *settings, bool is_emulated)
{
    ULong random[2];

    if (getentropy(random, sizeof random) != 0)
        fail(1, "cannot get random bytes: %s", strerror(errno));

    ListenerAddress address = listener_address(random[0]);

    listener.secret = random[1];
    listener.is_emulated = is_emulated;
    listener.socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (bind(listener.socket, (struct sockaddr *)&address, sizeof address) != 0 ||
        setsockopt(listener.socket, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) != 0)
        fail(1, "cannot make a local socket for the program to report to: %s", strerror(errno));
    family->first_process = getpid();
    fork_listener();
    close(listener.socket);
    settings->socket_name = random[0];
    settings->secret = random[1];
    settings->first_process = getpid();
    settings->listener = family->listener;
}
