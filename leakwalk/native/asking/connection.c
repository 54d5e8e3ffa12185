#include "native/asking/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/text.h"
#include "native/asking/asked_process.h"
#include "native/asking/vgdb.h"
#include "native/observer/base/host.h"
#include "native/observer/process/proc.h"
#include "native/observer/serving/questions.h"
#include "native/observer/serving/rights.h"

enum { MOST_TEXT_BYTES = 64 << 20 };

/* An abstract name belongs to a network namespace, which only root can enter. */
static int new_socket(bool is_in_its_namespace)
{
    int own = is_in_its_namespace ? open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC) : -1;
    int its = own < 0 ? -1 : proc_file("ns/net");
    bool has_entered = its >= 0 && setns(its, CLONE_NEWNET) == 0;
    int made = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (has_entered)
        setns(own, CLONE_NEWNET);
    if (its >= 0)
        close(its);
    if (own >= 0)
        close(own);
    return made;
}

/* Anyone can bind an abstract name. Gives -1 if there is no observer, with the problem if that is
 * not all. */
static int connect_to_observer(const char **problem)
{
    struct sockaddr_un address;
    socklen_t length = questions_address(&address);

    for (int is_in_its_namespace = !geteuid(); is_in_its_namespace >= 0; is_in_its_namespace--) {
        int socket = new_socket(is_in_its_namespace);
        struct ucred peer = {.uid = -1};

        if (connect(socket, (struct sockaddr *)&address, length) == 0) {
            getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
            if (rights_are_shared_with(peer.uid) && fcntl(socket, F_SETFL, 0) == 0)
                return socket;
            *problem = text_format("the socket for process %d is held by user %u, who is neither "
                                   "root nor its user",
                                   proc.pid, peer.uid);
        } else if (errno == EAGAIN) {
            *problem = "too many questions are waiting; try again";
        }
        close(socket);
    }
    return -1;
}

static const char *why_not_found(void)
{
    int descriptors = proc_file("fd");

    if (asked_process_has_ended())
        return text_format("process %d has ended", proc.pid);
    if (descriptors < 0)
        return text_format("process %d is another user's, or has changed its user; ask as root",
                           proc.pid);
    close(descriptors);
    return text_format("leakwalk is not recording process %d. Start it under leakwalk, or attach "
                       "with 'leakwalk --native --pid=%d'",
                       proc.pid, proc.pid);
}

/* Gives the descriptor that the reply comes from, or else -1 and the problem. */
static int send_question(const char *question, const char **problem)
{
    if (strlen(question) >= MOST_QUESTION_BYTES) {
        *problem = "the question is too long";
        return -1;
    }
    if (vgdb_has_tool())
        return vgdb_ask(question, problem);

    int socket = connect_to_observer(problem);

    /* A refusal can come before the question has gone, so the reply tells of any failure. */
    if (socket >= 0)
        send(socket, question, strlen(question) + 1, MSG_NOSIGNAL);
    else if (!*problem)
        *problem = why_not_found();
    return socket;
}

void connection_find_process(int pid)
{
    int socket = -1;

    if (!proc_open(pid, false))
        fail(1, "error: there is no process %d", pid);
    while (asked_process_is_new() && !asked_process_has_ended() && !vgdb_has_tool() &&
           (socket = connect_to_observer(&(const char *){NULL})) < 0)
        usleep(20000);
    if (socket >= 0)
        close(socket);
}

static void give_up(Connection *connection, const char *problem)
{
    print(&connection->text.out, ERROR_PREFIX "%s\n", problem);
    connection->reader.state = REPLY_FAILED;
}

void connection_open(Connection *connection, const char *question, Output *file)
{
    const char *problem = NULL;

    *connection = (Connection){
        send_question(question, &problem), {&connection->text.out, .file = file}, buffer_start()};
    if (connection->descriptor < 0)
        give_up(connection, problem);
}

void connection_read(Connection *connection)
{
    char bytes[1 << 16];
    ssize_t count = read(connection->descriptor, bytes, sizeof bytes);

    if (connection->text.bytes->count > MOST_TEXT_BYTES)
        give_up(connection, "the answer is too long");
    else if (count > 0)
        reply_read(&connection->reader, bytes, count);
    else if (count == 0 || errno != EINTR)
        give_up(connection, "the answer was cut off; the recording may have ended");
}

bool connection_ask(Connection *connection, const char *question, Output *file)
{
    connection_open(connection, question, file);
    while (connection->reader.state == REPLY_UNFINISHED)
        connection_read(connection);
    return connection->reader.state == REPLY_SUCCEEDED;
}

void connection_each_line(Connection *connection, void (*visit)(char *line, void *data), void *data)
{
    char *rest = (char *)buffer_text(&connection->text);

    while (rest && *rest)
        visit(strsep(&rest, "\n"), data);
}

static void print_line(char *line, void *stream)
{
    fprintf(stream, "%s\n", text_escaped(line, ""));
}

void connection_print(Connection *connection)
{
    connection_each_line(connection, print_line,
                         connection->reader.state == REPLY_SUCCEEDED ? stdout : stderr);
}

void connection_close(Connection *connection)
{
    if (connection->descriptor >= 0)
        close(connection->descriptor);
    connection->descriptor = -1;
    buffer_destroy(&connection->text);
}
