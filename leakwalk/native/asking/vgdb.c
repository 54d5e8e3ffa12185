#include "native/asking/vgdb.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/options/options.h"
#include "core/saving/file_calls.h"
#include "native/asking/asked_process.h"
#include "native/asking/vgdb_files.h"
#include "native/observer/base/host.h"
#include "native/observer/process/proc.h"
#include "record/questions/reply.h"

enum { SECONDS_TO_WAKE = 10, MOST_HANDSHAKES = 5 };

#define TOOL_FILE "*/leakwalk-*-linux"

static bool names_tool(const char *text)
{
    return text_matches(text, TOOL_FILE) || text_matches(text, TOOL_FILE " (deleted)");
}

bool vgdb_has_tool(void)
{
    int descriptor = proc_file("maps");
    FILE *maps = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    char *line = NULL;
    size_t size = 0;
    bool is_found = false;

    while (maps && !is_found && getline(&line, &size, maps) > 0)
        is_found = names_tool(text_trim(line));
    free(line);
    if (maps)
        fclose(maps);
    return is_found;
}

/* vgdb wakes a sleeping process by setting its registers, which under qemu are the emulator's. */
static bool can_be_woken(void)
{
    return names_tool(host_link_target(text_brief("/proc/%d/exe", proc.pid)) ?: "");
}

__attribute__((noreturn)) static void give_up(const char *what)
{
    fprintf(stderr, "%s: %s", what, strerror(errno));
    _exit(127);
}

/* vgdb believes what the process says of its threads, so root lends it no more than the rights of
 * the process's user, where those are enough. That user can then look into it. */
static void drop_root(const VgdbFiles *files)
{
    struct stat memory;
    struct stat shared;

    if (geteuid() || fstatat(proc.folder, "mem", &memory, 0) != 0 || !memory.st_uid ||
        fstat(files->descriptors[VGDB_SHARED], &shared) != 0 || shared.st_uid != memory.st_uid)
        return;
    if (chdir("/") != 0 || setgroups(0, NULL) != 0 || setgid(memory.st_gid) != 0 ||
        setuid(memory.st_uid) != 0)
        give_up("cannot take the rights of the process's user");
}

/* A board's archive has one beside the commands. */
static void become_vgdb(const VgdbFiles *files, const char *prefix, const char *question)
{
    const char *commands = options.report_program ?: "";
    const char *arguments[] = {"vgdb",
                               text_format("--vgdb-prefix=%s", prefix),
                               text_format("--pid=%d", proc.pid),
                               can_be_woken() ? "--max-invoke-ms=50" : "--max-invoke-ms=0",
                               text_format(REPLY_COMMAND "%s", question),
                               NULL};
    char **environment = vgdb_files_hand_over(files);

    drop_root(files);
    if (*commands == '/')
        execve(
            text_format("%svgdb", text_intern_part(commands, text_file_name(commands) - commands)),
            (char **)arguments, environment);
    execve(VALGRIND_PREFIX "/bin/vgdb", (char **)arguments, environment);
    execvpe("vgdb", (char **)arguments, environment);
    give_up("cannot run it");
}

static bool has_said(const char *words)
{
    char said[1000] = "";

    return pread(STDERR_FILENO, said, sizeof said - 1, 0) > 0 && strstr(said, words);
}

/* Until the process takes the question, vgdb waits for it without end, even once it has gone. It
 * can be killed safely only while it has no hold on the process. */
static const char *wait_for(pid_t vgdb)
{
    unsigned start = platform_milliseconds();

    for (; waitpid(vgdb, NULL, WNOHANG) == 0; usleep(10000)) {
        bool has_slept = platform_milliseconds() - start > SECONDS_TO_WAKE * 1000 &&
                         !has_said("sending command") &&
                         !strtol(proc_field(proc_text("status"), "TracerPid"), NULL, 10);

        if (has_slept || asked_process_has_ended()) {
            kill(vgdb, SIGKILL);
            waitpid(vgdb, NULL, 0);
            return has_slept ? text_format("the process has slept for %d s, and vgdb cannot wake "
                                           "it. Ask as root, or give it some work",
                                           SECONDS_TO_WAKE)
                             : NULL;
        }
    }
    return NULL;
}

static const char *cannot_start(void)
{
    return text_format("cannot start vgdb: %s", strerror(errno));
}

/* vgdb's handshake fails if Valgrind is still closing the connection before. A question that has
 * had any reply is not asked again. */
static const char *ask_until_heard(const VgdbFiles *files, const char *prefix, const char *question)
{
    for (unsigned tries = 1;; tries++) {
        pid_t vgdb = fork();

        if (vgdb == 0)
            become_vgdb(files, prefix, question);

        const char *problem = vgdb < 0 ? cannot_start() : wait_for(vgdb);

        if (problem || tries == MOST_HANDSHAKES || !has_said("no ack mode") ||
            lseek(STDOUT_FILENO, 0, SEEK_END) > 0 || ftruncate(STDERR_FILENO, 0) != 0)
            return problem;
        lseek(STDERR_FILENO, 0, SEEK_SET);
    }
}

/* Standard output and error are files. Askers take turns, where vgdb would refuse the second. */
static const char *run_vgdb(const VgdbFiles *files, const char *question)
{
    const char *temporary = host_spare_folder(NULL) ?: "/tmp";
    char *folder = text_copy(text_format("%s/leakwalk-ask.XXXXXX", temporary));
    int turn = open(text_brief("/proc/self/fd/%d", files->descriptors[VGDB_SHARED]), O_RDONLY);
    struct flock holder = {.l_type = F_WRLCK, .l_len = 1};

    if (turn < 0 || flock(turn, LOCK_EX) != 0)
        return text_format("cannot use the process's pipes: %s; ask as root", strerror(errno));
    if (fcntl(turn, F_GETLK, &holder) == 0 && holder.l_type != F_UNLCK)
        return text_format("gdb or vgdb (process %d) is talking to it", holder.l_pid);
    if (!mkdtemp(folder) || chmod(folder, 0755) != 0)
        return text_format("cannot make a folder in %s: %s", temporary, strerror(errno));

    const char *prefix = text_format("%s/pipe", folder);
    const char *problem =
        vgdb_files_link(files, prefix) ? ask_until_heard(files, prefix, question) : cannot_start();

    close(turn);
    vgdb_files_unlink(prefix);
    rmdir(folder);
    return problem;
}

/* For a reply that has no end. */
static const char *explain_silence(void)
{
    char said[1000] = "";
    const char *last = pread(STDERR_FILENO, said, sizeof said - 1, 0) > 0 ? text_trim(said) : "";

    if (strrchr(last, '\n'))
        last = strrchr(last, '\n') + 1;
    return text_format("the process did not answer. vgdb says: %s", last);
}

__attribute__((noreturn)) static void relay(const VgdbFiles *files, const char *question, int asker)
{
    Buffer ending = buffer_start();
    char bytes[1 << 16];
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);

    bool has_files = dup2(memfd_create("reply", MFD_CLOEXEC), STDOUT_FILENO) >= 0 &&
                     dup2(memfd_create("messages", MFD_CLOEXEC), STDERR_FILENO) >= 0;
    const char *problem = has_files ? run_vgdb(files, question) : strerror(errno);

    lseek(STDOUT_FILENO, 0, SEEK_SET);
    for (ssize_t count; !problem && (count = read(STDOUT_FILENO, bytes, sizeof bytes)) > 0;)
        write_whole(asker, bytes, count);
    reply_fail(&ending.out, problem ?: explain_silence());
    write_whole(asker, ending.bytes->elements, ending.bytes->count);
    _exit(0);
}

/* Valgrind makes the pipes once the program is loaded, and opens them again after each question. */
static bool wait_for_files(VgdbFiles *files)
{
    for (unsigned tries = 0; tries < 100 && vgdb_has_tool(); tries++, usleep(20000)) {
        if (vgdb_files_open(files))
            return true;
    }
    return false;
}

int vgdb_ask(const char *question, const char **problem)
{
    VgdbFiles files;
    int ends[2];

    if (asked_process_is_stopped()) {
        *problem =
            text_format("process %d is stopped, and cannot answer until it goes on", proc.pid);
        return -1;
    }
    /* Valgrind would look for vgdb by a number that means nothing there, and wait for ever. */
    if (!asked_process_shares_pids()) {
        *problem = text_format("under Valgrind, a container's process can be asked only from "
                               "inside it, where its number is %d",
                               proc_inner_id(proc.pid));
        return -1;
    }
    if (!wait_for_files(&files)) {
        *problem = text_format("process %d has no pipes for vgdb. It may run with --vgdb=no, or "
                               "they may have been removed",
                               proc.pid);
        return -1;
    }
    if (pipe2(ends, O_CLOEXEC) != 0)
        fail(1, "error: cannot make a pipe: %s", strerror(errno));

    pid_t child = fork();

    if (child == 0) {
        close(ends[0]);
        if (setsid() >= 0 && fork() == 0)
            relay(&files, question, ends[1]);
        _exit(0);
    }
    if (child > 0)
        waitpid(child, NULL, 0);
    close(ends[1]);
    vgdb_files_close(&files);
    return ends[0];
}
