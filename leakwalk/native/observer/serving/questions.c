#include "native/observer/serving/questions.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "native/observer/base/host.h"
#include "native/observer/process/proc.h"
#include "native/observer/reading/counters_file.h"
#include "native/observer/serving/rights.h"
#include "record/questions/live.h"

static int listening = -1;

/* Its start tells it from another that has the same number in another namespace. Unlike the
 * namespace's own name, anyone may read that. */
socklen_t questions_address(int pid, struct sockaddr_un *address)
{
    enum { FIELDS_BEFORE_START = 20 };
    const char *at = strrchr(proc_text("../%d/stat", pid), ')') ?: "";

    for (unsigned i = 0; i < FIELDS_BEFORE_START && *at; i++)
        at += strcspn(at + 1, " ") + 1;

    const char *start = text_intern_part(at + !!*at, strcspn(at + !!*at, " "));

    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    return offsetof(struct sockaddr_un, sun_path) + 1 +
           snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "leakwalk-ask-%d-%.20s",
                    proc_inner_id(pid), start);
}

/* After an exec, the observer of the program before may not quite have ended. */
int questions_listen(void)
{
    struct sockaddr_un address;
    socklen_t length = questions_address(proc.pid, &address);

    listening = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    for (unsigned tries = 0; tries < 20; tries++, usleep(5000)) {
        if (bind(listening, (struct sockaddr *)&address, length) == 0 && listen(listening, 8) == 0)
            return listening;
    }
    print(platform_log(), "Warning: this process cannot be asked questions, since the name of its "
                          "socket is taken.\n");
    questions_stop();
    return -1;
}

void questions_stop(void)
{
    if (listening >= 0)
        close(listening);
    listening = -1;
}

/* Where its rights cannot be taken, it may ask only what writes no file. */
static const Command *commands_for(uid_t asker, const char *why_no_files)
{
    static const char *const writers[] = {"snapshot", "detailed_snapshot", "all_snapshots",
                                          "xtmemory", "profile",           "leak_check"};
    static Command withheld[COUNT_OF(writers) + 2];
    unsigned count = 0;
    struct stat memory;

    /* A process that has changed its user may hold what the new one must not see. */
    if (asker && (fstatat(proc.folder, "mem", &memory, 0) != 0 || memory.st_uid != asker))
        withheld[count++] =
            (Command){"sample", .why_withheld = "only root may see what this process holds"};
    for (unsigned i = 0; why_no_files && i < COUNT_OF(writers); i++)
        withheld[count++] = (Command){writers[i], .why_withheld = why_no_files};
    withheld[count] = (Command){0};
    return withheld;
}

/* A stranger is refused before it can keep us waiting. */
static bool answer(int connection, const struct ucred *asker, Output *out)
{
    char text[2 * REQUEST_TEXT_BYTES] = "";
    size_t length = 0;
    const char *refusal = NULL;

    if (asker->uid && asker->uid != geteuid() && (long)asker->uid != rights_user_of(proc.pid))
        refusal = "only root and the process's own user may ask it";
    for (ssize_t part;
         !refusal && (part = read(connection, text + length, sizeof text - 2 - length)) > 0;)
        length += part;
    if (!refusal && !counters_file.header->is_counting)
        refusal = "it has done nothing since it was forked, so ask its parent";
    if (refusal) {
        print(out, "leakwalk: error: %s\n", refusal);
        return false;
    }

    const Command *withheld =
        commands_for(asker->uid, rights_take(asker->pid, asker->uid, asker->gid));
    bool has_succeeded = live_answer(text + strlen(text) + 1, out, *text ? text : NULL, withheld);

    rights_restore();
    return has_succeeded;
}

void questions_serve(int socket)
{
    static const struct timeval patience = {.tv_usec = 500000};
    int connection = accept4(socket, NULL, NULL, SOCK_CLOEXEC);
    struct ucred asker;

    if (connection < 0)
        return;
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 5},
               sizeof patience);
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &asker, &(socklen_t){sizeof asker}) == 0) {
        Buffer reply = buffer_start();
        bool has_succeeded = answer(connection, &asker, &reply.out);

        buffer_add(&reply, '\0');
        buffer_add(&reply, has_succeeded ? '0' : '1');
        send(connection, reply.bytes->elements, reply.bytes->count, MSG_NOSIGNAL);
        buffer_destroy(&reply);
    }
    close(connection);
}
