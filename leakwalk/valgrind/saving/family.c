#include "valgrind/saving/family.h"

#include "core/base/text.h"
#include "record/heap/recording.h"
#include "record/saving/file_names.h"
#include "record/saving/inheritance.h"
#include "record/saving/lineage.h"
#include "record/saving/recorder.h"
#include "record/saving/saving.h"
#include "valgrind/options/options.h"
#include "valgrind/platform/chroot_paths.h"
#include "valgrind/platform/valgrind_api.h"

/* What all the processes of the run share. */
typedef struct {
    Int master;
    Inheritance inheritance;
} Shared;

static Lineage lineage;
static volatile Shared *shared; /* NULL until the first fork. */
static Bool forces_tracing;

const char *process_variable(const char *name)
{
    return VG_(getenv)(name);
}

bool process_is_gone(Int process)
{
    HChar status[64];

    if (error_of(system_call(__NR_kill, process, 0, 0)) == VKI_ESRCH)
        return True;
    const HChar *name_end = path_read(text_brief("/proc/%d/stat", process), status, sizeof status)
                                ? VG_(strrchr)(status, ')')
                                : NULL;
    return name_end && text_starts_with(name_end, ") Z");
}

static volatile Shared *new_shared(void)
{
    enum { FILE_SIZE_LIMIT = 1 };
    static Shared unshared;
    SysRes file = system_call(__NR_memfd_create, (UWord) "leakwalk", 0, 0);
    struct vki_rlimit most;
    SysRes mapped = file;

    if (sr_isError(file))
        return &unshared;
    /* To pass the limit would raise a signal. */
    Bool is_sized = VG_(getrlimit)(FILE_SIZE_LIMIT, &most) == 0 &&
                    most.rlim_cur >= sizeof(Shared) &&
                    !sr_isError(system_call(__NR_ftruncate, sr_Res(file), sizeof(Shared), 0));
    if (is_sized)
        mapped = VG_(am_shared_mmap_file_float_valgrind)(
            VKI_PAGE_SIZE, VKI_PROT_READ | VKI_PROT_WRITE, (Int)sr_Res(file), 0);
    VG_(close)((Int)sr_Res(file));
    return is_sized && !sr_isError(mapped) ? (Shared *)sr_Res(mapped) : &unshared;
}

bool process_has_plain_name(void)
{
    return lineage_has_plain_name(&lineage, recording.run.pid, shared ? shared->master : 0,
                                  process_is_gone);
}

void family_before_fork(void)
{
    if (!shared) {
        shared = new_shared();
        shared->inheritance = *inheritance;
        inheritance = &shared->inheritance;
    }
    if (!shared->master && lineage_makes_master(&lineage, process_is_gone))
        shared->master = recording.run.pid;
}

void family_in_parent(Int child)
{
    lineage.last_child = child;
}

/* Each new pid namespace counts from 1 again, but the /proc of the start tells them apart. */
static Int own_number(void)
{
    HChar link[16];
    ULong number;

    return lineage.is_in_other_namespace && path_read_link("/proc/self", link, sizeof link) &&
                   text_to_number(link, INT32_MAX, &number)
               ? (Int)number
               : VG_(getpid)();
}

void family_in_child(void)
{
    lineage_descend(&lineage, recording.run.pid, sr_Res(system_call(__NR_getppid, 0, 0, 0)));
    recording.run.pid = own_number();
    saving_forked();
}

/* The traced program starts afresh, and would take the names of the first process. */
static void hand_on_own_names(void)
{
    const SavedFile *file;

    for (UInt i = 0; (file = saving_file(i)); i++) {
        const HChar *name = saving_own_name(file);
        const HChar *argument = lineage.is_in_other_namespace
                                    ? text_format("%s=%s", file->option, file_name_quote(name))
                                    : text_format("%s=%s.%%p", file->option, file->pattern);

        if (lineage.is_in_other_namespace || name != file->path)
            VG_(addToXA)(VG_(args_for_valgrind), &argument);
    }
}

/* The first process's status is the run's, and an unchecked program would pass. Its children stay
 * untraced, since the new tool gets the same arguments. */
static Bool must_follow_exec(void)
{
    return !lineage.generation &&
           !VG_(clo_trace_children) &&!options_last_value("trace-children") && options.error_status;
}

void family_before_exec(void)
{
    forces_tracing = must_follow_exec();
    options.traces_children = VG_(clo_trace_children) |= forces_tracing;
    if (options.traces_children)
        hand_on_own_names();
    saving_before_exec();
    if (forces_tracing && !options.is_quiet)
        print(platform_log(), "Note: the process calls exec. The new program is recorded too, so "
                              "that --error-exitcode applies to it.\n");
}

void family_after_exec(void)
{
    if (forces_tracing)
        VG_(clo_trace_children) = False;
    forces_tracing = False;
}
