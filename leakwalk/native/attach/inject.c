#include "native/attach/inject.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/platform.h"
#include "core/base/text.h"
#include "native/attach/calls.h"
#include "native/attach/filters.h"
#include "native/attach/link_map.h"
#include "native/attach/refusals.h"
#include "native/attach/safe_point.h"
#include "native/attach/way_back.h"
#include "native/library/hooks/attach.h"
#include "native/observer/process/proc.h"

#define USE_THE_TOOL "Run the program with leakwalk, under Valgrind"
#define OTHER_VERSION "another version of leakwalk has been attached to it. Use that, or restart it"
#define LOADER_BUSY "its loader has been busy for 5 seconds. Try again"

enum { LOADER_PATIENCE_MS = 5000, NAP_MICROSECONDS = 10000 };

/* What is learnt before any thread is stopped. */
typedef struct {
    Addr dladdr, dlopen, dlerror, errno_location, spare_code;
    Addr dlopen_mode;
    Addr entry; /* Of the library, if an earlier attach has loaded it. */
    bool needs_operators, takes_over;
} Plan;

/* For the watchers. */
static struct {
    const char *library;
    Addr file_name, attachment;
    int counters;
    bool is_loader_locked;
} visit;

/* An observer that was killed leaves a session whose pulse stands still. */
static bool has_abandoned_session(Addr at)
{
    static CountersHeader header;
    SessionPlaces places;
    SessionState state;
    Addr start;

    if (!proc_read(at, &places, sizeof places) ||
        !proc_read((Addr)places.state, &state, sizeof state) || state == SESSION_NONE ||
        !proc_read((Addr)places.counters, &start, sizeof start))
        return false;
    for (uint32_t looks = 0, pulse = 0; looks < 10; looks++, pulse = header.pulse) {
        if (!proc_read(start, &header, sizeof header) || (header.wants & WANTS_STOP))
            return false;
        if (looks && header.pulse != pulse)
            refuse("leakwalk is already attached to it");
        usleep(PULSE_MS * 1000);
    }
    return true;
}

static void check_allocator(const Array *objects, Plan *plan)
{
    const Dynamic *allocator = link_map_definer(objects, "malloc");
    const char *operator_new = sizeof(Addr) == 8 ? "_Znwm" : "_Znwj";

    if (allocator && allocator == objects->elements)
        refuse(
            "malloc is part of its program, whose calls to it cannot be redirected. " USE_THE_TOOL);
    if (allocator && link_map_symbol(allocator, "leakwalk_native_mark"))
        refuse("it was started with leakwalk --native, which is already recording it");
    if (link_map_definer(objects, "__sanitizer_get_allocated_size"))
        refuse("it is built with a sanitizer, which replaces malloc itself. Record a build that "
               "has none");
    plan->needs_operators = allocator && link_map_definer(objects, operator_new) == allocator;
}

/* Before glibc 2.34, only a program that is linked with libdl has dlopen. */
static Plan make_plan(const Array *objects)
{
    const Addr for_libc = 0x80000000;
    const Dynamic *libc = link_map_definer(objects, "gnu_get_libc_version");
    Plan plan = {.dlopen_mode = RTLD_NOW | RTLD_NODELETE,
                 .dlerror = link_map_find(objects, "dlerror"),
                 .entry = link_map_find(objects, "leakwalk_attach")};

    if (!libc)
        refuse("it does not use glibc. " USE_THE_TOOL);
    check_allocator(objects, &plan);
    plan.dladdr = link_map_symbol(libc, "dladdr") ?: link_map_symbol(libc, "_dl_addr");
    plan.errno_location = link_map_symbol(libc, "__errno_location");
    if (!(plan.dlopen = link_map_symbol(libc, "dlopen") ?: link_map_find(objects, "dlopen"))) {
        plan.dlopen = link_map_symbol(libc, "__libc_dlopen_mode");
        plan.dlopen_mode |= for_libc;
    }
    for (size_t i = 0; i < array_size(objects) && !plan.spare_code; i++) {
        const Dynamic *object = array_at(objects, i);

        if (object == libc || object->bias == link_map_loader().bias || i == 0)
            plan.spare_code = link_map_spare_code(object, WAY_BACK_CODE_BYTES);
    }
    if (!plan.dladdr || !plan.dlopen || !plan.errno_location || !plan.spare_code)
        refuse("its C library is not as glibc's should be. " USE_THE_TOOL);
    if (!plan.entry && link_map_definer(objects, "leakwalk_attach_begin"))
        refuse(OTHER_VERSION);
    plan.takes_over =
        plan.entry && has_abandoned_session(link_map_find(objects, "leakwalk_session_places"));
    return plan;
}

/* The process can make a descriptor mean any file at any time, so it is pinned before it is
 * checked. Negative unless it is a file in memory with our name. */
static int open_memory_file(long descriptor)
{
    int pinned = openat(proc.folder, text_brief("fd/%ld", descriptor), O_PATH | O_CLOEXEC);
    struct stat status;
    int file = fstat(pinned, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 0
                   ? counters_file_reopen(text_brief("/proc/self/fd/%d", pinned))
                   : -1;

    close(pinned);
    return file;
}

static const char *text_at(Addr address)
{
    char text[4096] = "";

    proc_read_some(address, text, sizeof text - 1);
    return text_intern(text);
}

/* Where the loader would open the library, it makes a file in memory, and we fill that. */
static bool supply_library(const Wait *call)
{
    if (call->number != SYS_openat || text_at(call->arguments[1]) != visit.library)
        return true;

    int from = open(visit.library, O_RDONLY | O_CLOEXEC);
    int to = open_memory_file(calls_replace(SYS_memfd_create, visit.file_name, MFD_CLOEXEC));

    while (sendfile(to, from, NULL, 1 << 30) > 0)
        ;
    close(from);
    close(to);
    return true;
}

static Addr push_text(const char *text)
{
    return calls_push(text, strlen(text) + 1);
}

/* Gives its handle, or 0. */
static Addr load(const Plan *plan, const char *library)
{
    visit.library = text_intern(library);
    visit.file_name = push_text(text_format("leakwalk library/%s", text_file_name(library)));
    return calls_make(plan->dlopen, push_text(library), plan->dlopen_mode, supply_library);
}

static const char *explain_loading(const Plan *plan)
{
    const char *error = plan->dlerror ? text_at(calls_make(plan->dlerror, 0, 0, NULL)) : "";

    if (!*error || strstr(error, "GLIBC_"))
        return text_format("it could not load our library, most likely since its glibc is older. "
                           "Use a leakwalk that was built with one as old%s%s",
                           *error ? ". The loader says: " : "", error);
    return text_format("it could not load our library: %s", error);
}

static bool take_counters(const Wait *call)
{
    int32_t descriptor;

    if (call->number == SYS_close && visit.counters < 0 &&
        proc_read(visit.attachment + offsetof(Attachment, descriptor), &descriptor,
                  sizeof descriptor) &&
        descriptor >= 0)
        visit.counters = open_memory_file(descriptor);
    return true;
}

static const char *explain_start(int error)
{
    switch (error) {
    case EPROTO:
        return OTHER_VERSION;
    case ENOSYS:
        return "its malloc is in no table of symbols that leakwalk can read. " USE_THE_TOOL;
    case EBUSY:
        return "leakwalk is already attached to it";
    case EACCES:
        return "a security policy forbids it to change its own tables of functions. Start it with "
               "leakwalk --native instead";
    default:
        return text_format("it could not make leakwalk's counters: %s", strerror(error));
    }
}

/* Gives NULL, or the reason. */
static const char *load_and_start(const Plan *plan, Libraries libraries, Settings settings)
{
    Attachment attachment = {PACKAGE_VERSION, settings, .takes_over = plan->takes_over,
                             .is_only_thread =
                                 text_starts_with(thread_field(proc.pid, "Threads"), "1\n"),
                             .descriptor = -1};
    Addr entry = plan->entry;

    if (plan->needs_operators && !(attachment.operators = load(plan, libraries.operators)))
        return explain_loading(plan);
    if (!entry) {
        Dynamic library = link_map_object(load(plan, libraries.recorder));

        if (!(entry = link_map_symbol(&library, "leakwalk_attach")))
            return explain_loading(plan);
    }
    visit.attachment = calls_push(&attachment, sizeof attachment);
    visit.counters = -1;

    int error = (int)calls_make(entry, visit.attachment, 0, take_counters);

    return error ? explain_start(error) : NULL;
}

/* A process that has only just been started may not have its loader's list yet. */
static bool wait_for_loader(void)
{
    for (unsigned start = platform_milliseconds(); !proc_is_gone(); usleep(NAP_MICROSECONDS)) {
        unsigned waited = platform_milliseconds() - start;
        bool has_loader = link_map_open();

        if (has_loader && link_map_is_ready())
            return true;
        if (!has_loader && waited > 100 && !proc_is_gone())
            refuse("it is a static program, or does not use glibc. " USE_THE_TOOL);
        if (waited > LOADER_PATIENCE_MS)
            refuse(LOADER_BUSY);
    }
    return false;
}

static bool give_up_at_lock(const Wait *call)
{
    visit.is_loader_locked =
        call->number == SYS_futex && (call->arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT;
    return !visit.is_loader_locked;
}

/* A library's constructor has the loader's lock, and may be waiting for the thread that we have.
 * dladdr takes that lock before it does anything else, and so can be given up. */
static bool is_loader_free(const Plan *plan)
{
    visit.is_loader_locked = false;
    calls_make(plan->dladdr, 0, calls_push(&(Dl_info){0}, sizeof(Dl_info)), give_up_at_lock);
    return !visit.is_loader_locked;
}

/* False if the process has ended or called exec first. */
static bool borrow_thread(const Array *objects, const Plan *plan)
{
    unsigned start = platform_milliseconds();

    filters_check_threads();
    for (Traced thread; safe_point_stop(objects, &thread); usleep(NAP_MICROSECONDS)) {
        filters_check(&thread);
        calls_begin(&thread, plan->spare_code);
        if (is_loader_free(plan))
            return true;
        calls_end();
        if (platform_milliseconds() - start > LOADER_PATIENCE_MS)
            refuse(LOADER_BUSY);
    }
    return false;
}

/* It starts again if the process calls exec meanwhile, as one that a shell has just forked does. */
static Plan prepare(int pid)
{
    Plan plan;

    for (bool has_thread = false; !has_thread;) {
        open_or_refuse(pid);
        if (!wait_for_loader())
            continue;

        Array *objects = link_map_objects();

        if (!proc_is_gone()) {
            plan = make_plan(objects);
            has_thread = borrow_thread(objects, &plan);
        }
        array_delete(objects);
    }
    return plan;
}

struct CountersFile inject(int pid, Libraries libraries, Settings settings)
{
    struct CountersFile file;
    int programs_errno;
    Plan plan = prepare(pid);
    Addr errno_at = calls_make(plan.errno_location, 0, 0, NULL);
    bool has_errno = proc_read(errno_at, &programs_errno, sizeof programs_errno);
    const char *problem = load_and_start(&plan, libraries, settings);

    if (has_errno)
        proc_write(errno_at, &programs_errno, sizeof programs_errno);
    calls_end();
    if (problem)
        refuse("%s", problem);
    if (visit.counters < 0 || !counters_file_open(&file, visit.counters))
        refuse("the counters that it made cannot be opened");
    return file;
}
