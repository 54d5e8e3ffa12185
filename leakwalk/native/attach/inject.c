#include "native/attach/inject.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "native/attach/link.h"
#include "native/attach/objects.h"
#include "native/attach/process.h"
#include "native/attach/safe_point.h"

/* The thread's own stack may be too small for dlopen. Our texts go above the new one. */
enum { STACK_BYTES = 512 * 1024, AREA_BYTES = STACK_BYTES + PATH_MAX + LINK_OPTIONS_BYTES };

typedef struct {
    Thread thread;
    Addr stack; /* Its top, or 0. */
    char problem[PATH_MAX + 200];
} Visit;

#define CALL(visit, name, ...)                                                                     \
    thread_call(&(visit)->thread, (visit)->stack, objects_find(name),                              \
                (Addr[MOST_ARGUMENTS]){__VA_ARGS__})

static void check_program(void)
{
    Addr cursor = 0, link = objects_find("leakwalk_attach_link");
    Dynamic program, object;
    int state;

    if (!objects_find("gnu_get_libc_version") || !objects_find("dlopen"))
        refuse(
            "it does not use glibc 2.34 or later. Run the program with leakwalk, under Valgrind");
    if (objects_next(&cursor, &program) && dynamic_find(&program, "malloc"))
        refuse("malloc is part of its program, whose calls to it cannot be redirected. Run the "
               "program with leakwalk, under Valgrind");
    if (link && process_read(&state, link, sizeof state) && link_is_busy(state))
        refuse("leakwalk is already attached to it");
    while (objects_next(&cursor, &object) && !dynamic_find(&object, "malloc"))
        continue;
    if (dynamic_find(&object, "leakwalk_attach_link"))
        refuse("it was started with leakwalk --native, which is already recording it");
}

static void note_loader_error(Visit *visit)
{
    Addr text = CALL(visit, "dlerror", 0);
    size_t length =
        snprintf(visit->problem, sizeof visit->problem, "it could not load our library: ");

    for (char next; length < sizeof visit->problem - 1 && process_read(&next, text++, 1) && next;)
        visit->problem[length++] = iscntrl((unsigned char)next) ? '?' : next;
}

static void load_and_begin(Visit *visit, const char *library, const char *options, pid_t command)
{
    Addr path = visit->stack, copy = path + PATH_MAX;

    process_write(path, library, strlen(library) + 1);
    process_write(copy, options, strlen(options) + 1);
    /* An earlier visit's library is used again, even if this one has another path. */
    if (!objects_find("leakwalk_attach_begin") &&
        !CALL(visit, "dlopen", path, RTLD_NOW | RTLD_NODELETE)) {
        note_loader_error(visit);
        return;
    }

    int error = CALL(visit, "leakwalk_attach_begin", copy, command);

    if (error == EBUSY)
        strcpy(visit->problem, "leakwalk is already attached to it");
    else if (error)
        snprintf(visit->problem, sizeof visit->problem, "it could not start a thread: %s",
                 strerror(error));
}

void inject(pid_t pid, const char *library, const char *options, pid_t command)
{
    static Visit visit;
    int saved_errno;

    if (!process_auxiliary(AT_BASE))
        refuse("it is a static program, which can load no library. Run it with leakwalk, under "
               "Valgrind");
    if (strlen(library) >= PATH_MAX || strlen(options) >= LINK_OPTIONS_BYTES)
        refuse("the options are too long");
    for (unsigned ticks = 0; ticks < 100 && !objects_are_ready(); ticks++)
        usleep(LINK_TICK_MILLISECONDS * 1000);
    check_program();
    safe_point_borrow(pid, &visit.thread);

    Addr errno_at = CALL(&visit, "__errno_location", 0);
    bool has_errno = process_read(&saved_errno, errno_at, sizeof saved_errno);
    Addr area = CALL(&visit, "mmap", 0, AREA_BYTES, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (area == (Addr)MAP_FAILED) {
        strcpy(visit.problem, "it is out of memory");
    } else {
        visit.stack = area + STACK_BYTES;
        load_and_begin(&visit, library, options, command);
        visit.stack = 0;
        CALL(&visit, "munmap", area, AREA_BYTES);
    }
    if (has_errno)
        process_write(errno_at, &saved_errno, sizeof saved_errno);
    thread_give_back(&visit.thread);
    if (visit.problem[0])
        refuse("%s", visit.problem);
}
