/* A daemon that does what each line of its input says, and answers with its process's number. A
 * child takes over the input until it ends. Some need root.
 *
 *   user UID   setuid          effective UID   seteuid       jail PATH   chroot
 *   all UID    setresuid       powerless       drops every capability
 *   keep N     keeps N bytes   load PATH       has a plugin keep 4321 bytes
 *   fork       a child answers, and its parent when it has ended
 *   end        exits           exec PATH       runs that program
 *   fail       exits with 3    ask             has leakwalk write snapshots
 *   quiet      answers with 0 from now on
 *   open       answers with how many descriptors it can use */
#define _GNU_SOURCE
#include "testing.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <leakwalk.h>
#include <linux/capability.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

void *kept[16];
static int kept_count, is_quiet;

OPAQUE static void keep(long size)
{
    kept[kept_count++] = malloc(size); /* @keep */
}

#ifdef PLUGIN
void in_plugin(void)
{
    keep(4321);
    AFTERWARDS();
}
#endif

static void load(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);

    REQUIRE(plugin);
    ((void (*)(void))dlsym(plugin, "in_plugin"))();
}

static void drop_capabilities(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[2] = {0};

    REQUIRE(syscall(SYS_capset, &header, none) == 0);
}

static long open_descriptors(void)
{
    long count = 0;

    for (int descriptor = 0; descriptor < sysconf(_SC_OPEN_MAX); descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

static void fork_and_wait(void)
{
    int status = 0;
    pid_t child = fork();

    REQUIRE(child == 0 || (waitpid(child, &status, 0) == child && status == 0));
}

OPAQUE static long obey(const char *command, const char *argument)
{
    long number = strtol(argument, NULL, 10);

    if (strcmp(command, "user") == 0)
        REQUIRE(setuid(number) == 0);
    if (strcmp(command, "effective") == 0)
        REQUIRE(seteuid(number) == 0);
    if (strcmp(command, "all") == 0)
        REQUIRE(setresuid(number, number, number) == 0);
    if (strcmp(command, "jail") == 0)
        REQUIRE(chroot(argument) == 0 && chdir("/") == 0);
    if (strcmp(command, "powerless") == 0)
        drop_capabilities();
    if (strcmp(command, "keep") == 0)
        keep(number);
    if (strcmp(command, "load") == 0)
        load(argument);
    if (strcmp(command, "fork") == 0)
        fork_and_wait();
    if (strcmp(command, "end") == 0)
        exit(0);
    if (strcmp(command, "exec") == 0)
        REQUIRE(execl(argument, argument, NULL) == 0);
    if (strcmp(command, "fail") == 0)
        exit(3);
    if (strcmp(command, "ask") == 0)
        USE(LEAKWALK_SNAPSHOT("asked.ms") + LEAKWALK_SNAPSHOT(NULL));
    is_quiet |= strcmp(command, "quiet") == 0;
    return strcmp(command, "open") == 0 ? open_descriptors() : is_quiet ? 0 : getpid();
}

int main(void)
{
    struct pollfd input = {.events = POLLIN};
    char line[300];

    setvbuf(stdin, NULL, _IONBF, 0);
    setvbuf(stdout, NULL, _IONBF, 0);
    puts("ready");
    for (;;) {
        while (poll(&input, 1, 1) == 0) /* Under an emulator, vgdb cannot wake a sleeper. */
            ;
        if (!fgets(line, sizeof line, stdin))
            return 0;
        line[strcspn(line, "\n")] = '\0';
        char *argument = line + strcspn(line, " ");
        if (*argument)
            *argument++ = '\0';
        printf("%ld\n", obey(line, argument));
    }
}
