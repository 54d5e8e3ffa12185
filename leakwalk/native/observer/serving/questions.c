#include "native/observer/serving/questions.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "native/observer/process/proc.h"
#include "native/observer/reading/counters_file.h"
#include "native/observer/serving/memory_answer.h"
#include "native/observer/serving/rights.h"
#include "record/questions/reply.h"

enum { MOST_ASKERS = 16 };

typedef struct {
    int socket;
    uid_t user;
    Buffer bytes; /* The question so far, and then the reply. */
    bool is_answered;
    size_t sent;
} Asker;

static struct {
    int listening, events;
    Array *askers; /* Of Asker *, oldest first. */
} server = {-1, -1, NULL};

const char *questions_stat_field(unsigned number)
{
    const char *at = strrchr(proc_text("stat"), ')') ?: "";

    for (unsigned field = 2; field < number && *at; field++)
        at += strcspn(at + 1, " ") + 1;
    return at + (*at != '\0');
}

/* Its start tells it from another that has the same number in another namespace. Unlike the
 * namespace's own name, anyone may read that. */
socklen_t questions_address(struct sockaddr_un *address)
{
    ULong start = strtoull(questions_stat_field(STAT_START), NULL, 10);

    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    return offsetof(struct sockaddr_un, sun_path) + 1 +
           snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "leakwalk-ask-%d-%llu",
                    proc_inner_id(proc.pid), start);
}

static bool watch(int operation, int socket, unsigned events, Asker *asker)
{
    return epoll_ctl(server.events, operation, socket, &(struct epoll_event){events, {asker}}) == 0;
}

/* After an exec, the observer of the program before may not quite have ended. */
int questions_listen(void)
{
    struct sockaddr_un address;
    socklen_t length = questions_address(&address);

    server.askers = NEW_ARRAY(Asker *);
    server.events = epoll_create1(EPOLL_CLOEXEC);
    server.listening = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    for (unsigned tries = 0; tries < 20; tries++, usleep(5000)) {
        if (bind(server.listening, (struct sockaddr *)&address, length) == 0 &&
            listen(server.listening, 4 * MOST_ASKERS) == 0 &&
            watch(EPOLL_CTL_ADD, server.listening, EPOLLIN, NULL))
            return server.events;
    }
    print(platform_log(), "Warning: this process cannot be asked questions, since the name of its "
                          "socket is taken.\n");
    questions_stop();
    return -1;
}

static void dismiss(Asker *asker)
{
    for (size_t i = 0; i < array_size(server.askers); i++) {
        if (*ARRAY_AT(Asker *, server.askers, i) == asker)
            array_remove(server.askers, i);
    }
    watch(EPOLL_CTL_DEL, asker->socket, 0, NULL);
    close(asker->socket);
    buffer_destroy(&asker->bytes);
    platform_release(asker);
}

void questions_stop(void)
{
    if (!server.askers)
        return;
    while (array_size(server.askers))
        dismiss(*(Asker **)array_last(server.askers));
    close(server.listening);
    close(server.events);
    array_delete(server.askers);
    server.askers = NULL;
}

static void send_more(Asker *asker)
{
    const Array *reply = asker->bytes.bytes;
    ssize_t count = send(asker->socket, (char *)reply->elements + asker->sent,
                         reply->count - asker->sent, MSG_NOSIGNAL);

    asker->sent += MAX(count, 0);
    if (asker->sent == reply->count || (count < 0 && errno != EAGAIN))
        dismiss(asker);
}

/* A process that has changed its user may hold what the new one must not see. */
static bool may_see_contents(uid_t user)
{
    struct stat memory;

    return !user || (fstatat(proc.folder, "mem", &memory, 0) == 0 && memory.st_uid == user);
}

static void answer(Asker *asker)
{
    const Command own[] = {
        {"memory", .answer = answer_memory},
        {may_see_contents(asker->user) ? NULL : "sample",
         .why_withheld = "only root may see what this process holds"},
        {0},
    };
    Buffer question = asker->bytes;

    asker->bytes = buffer_start();
    if (question.bytes->count > MOST_QUESTION_BYTES)
        reply_fail(&asker->bytes.out, "the question is too long");
    else if (!counters_file.header->is_counting)
        reply_fail(&asker->bytes.out, "it has done nothing since it was forked, so ask its parent");
    else
        reply_answer(buffer_text(&question), &asker->bytes.out, own);
    buffer_destroy(&question);
    asker->is_answered = true;
    watch(EPOLL_CTL_MOD, asker->socket, EPOLLOUT, asker);
    send_more(asker);
}

static void read_more(Asker *asker)
{
    char bytes[MOST_QUESTION_BYTES];
    ssize_t count = read(asker->socket, bytes, sizeof bytes);

    if (count > 0) {
        array_add_many(asker->bytes.bytes, bytes, count);
        if (memchr(bytes, '\0', count) || asker->bytes.bytes->count > MOST_QUESTION_BYTES)
            answer(asker);
    } else if (count == 0 || errno != EAGAIN) {
        dismiss(asker);
    }
}

static void refuse(int socket)
{
    Buffer reply = buffer_start();

    reply_fail(&reply.out, "only root and the process's own user may ask it");
    send(socket, reply.bytes->elements, reply.bytes->count, MSG_NOSIGNAL);
    buffer_destroy(&reply);
    close(socket);
}

/* A stranger gets no place. When all are taken, whoever has had one longest has stalled. */
static void admit(void)
{
    int socket = accept4(server.listening, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    struct ucred peer;

    if (socket < 0)
        return;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
        !rights_are_shared_with(peer.uid)) {
        refuse(socket);
        return;
    }
    if (array_size(server.askers) == MOST_ASKERS)
        dismiss(*ARRAY_AT(Asker *, server.askers, 0));

    Asker *asker = NEW_ZEROED(Asker, 1);

    *asker = (Asker){socket, peer.uid, .bytes = buffer_start()};
    array_add(server.askers, &asker);
    if (!watch(EPOLL_CTL_ADD, socket, EPOLLIN, asker))
        dismiss(asker);
}

/* epoll takes the ready descriptors in turn, so none can starve the others. */
void questions_serve(int events)
{
    struct epoll_event event;

    if (epoll_wait(events, &event, 1, 0) != 1)
        return;
    Asker *asker = event.data.ptr;

    if (!asker)
        admit();
    else if (asker->is_answered)
        send_more(asker);
    else
        read_more(asker);
}
