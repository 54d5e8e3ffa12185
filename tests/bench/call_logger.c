/* Preloaded into a program in which some calls and jumps of five bytes start with a trap in place
 * of their opcode. It logs each as it runs, with the caller of its function, and then makes it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { TRAP_FOR_CALL = 0xcc };

static int log_file;

static void log_place(const char *address, const char *ending)
{
    Dl_info object = {.dli_fname = "?"};

    dladdr(address, &object);
    dprintf(log_file, "%s %tx%s", object.dli_fname, address - (char *)object.dli_fbase, ending);
}

static void on_trap(int signal, siginfo_t *info, void *context)
{
    enum { HANDLER, SIGNAL_RETURN, FUNCTION, CALLER, FRAMES };
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const char *site = (const char *)registers[REG_RIP] - 1;
    void *frames[FRAMES];
    int32_t distance;

    (void)signal, (void)info;
    if (registers[REG_RDI] && backtrace(frames, FRAMES) == FRAMES) {
        log_place(site, " ");
        log_place((char *)frames[CALLER] - 1, "\n");
    }
    if ((uint8_t)*site == TRAP_FOR_CALL)
        *(const char **)(registers[REG_RSP] -= sizeof site) = site + 5;
    memcpy(&distance, site + 1, sizeof distance);
    registers[REG_RIP] = (greg_t)(site + 5 + distance);
}

/* It is linked to run first, since a library's constructor can make such a call. */
__attribute__((constructor)) static void start(void)
{
    enum { OUT_OF_THE_WAY = 200 };

    log_file = fcntl(open("calls.log", O_WRONLY | O_APPEND), F_DUPFD, OUT_OF_THE_WAY);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
}
