#include "valgrind/saving/lineage.h"

#include "core/base/text.h"
#include "valgrind/platform/chroot_paths.h"
#include "valgrind/platform/process_api.h"
#include "valgrind/saving/file_output.h"

static Array *ancestors; /* Of Int. NULL until the first fork. */
static Int forker, last_child;

/* The first master, or 0. All the processes share it, since a first child cannot otherwise know of
 * a second. */
static volatile Int *master;

Bool process_is_gone(Int process)
{
    HChar status[64];

    if (error_of(system_call(__NR_kill, process, 0, 0)) == VKI_ESRCH)
        return True;
    const HChar *name_end = path_read(text_brief("/proc/%d/stat", process), status, sizeof status)
                                ? VG_(strrchr)(status, ')')
                                : NULL;
    return name_end && text_starts_with(name_end, ") Z");
}

static volatile Int *new_shared_number(void)
{
    enum { FILE_SIZE_LIMIT = 1 };
    static Int unshared;
    SysRes file = system_call(__NR_memfd_create, (UWord) "leakwalk", 0, 0);
    struct vki_rlimit most;
    SysRes mapped = file;

    if (sr_isError(file))
        return &unshared;
    /* To pass the limit would raise a signal. */
    Bool is_sized = VG_(getrlimit)(FILE_SIZE_LIMIT, &most) == 0 && most.rlim_cur >= sizeof(Int) &&
                    !sr_isError(system_call(__NR_ftruncate, sr_Res(file), sizeof(Int), 0));
    if (is_sized)
        mapped = VG_(am_shared_mmap_file_float_valgrind)(
            VKI_PAGE_SIZE, VKI_PROT_READ | VKI_PROT_WRITE, (Int)sr_Res(file), 0);
    VG_(close)((Int)sr_Res(file));
    return is_sized && !sr_isError(mapped) ? (Int *)sr_Res(mapped) : &unshared;
}

void lineage_before_fork(void)
{
    forker = VG_(getpid)();
    if (!master) {
        master = new_shared_number();
        ancestors = NEW_ARRAY(Int);
    }
    if (!*master && last_child && !process_is_gone(last_child))
        *master = forker;
}

void lineage_in_parent(Int child)
{
    last_child = child;
}

void lineage_in_child(void)
{
    array_add(ancestors, &forker);
    last_child = 0;
}

Bool lineage_has_plain_name(void)
{
    if (array_size(ancestors) == 0)
        return True;
    if (*master && *master != VG_(getpid)())
        return False;
    for (SizeT i = array_size(ancestors); i-- > 0;) {
        if (!process_is_gone(*ARRAY_AT(Int, ancestors, i)))
            return False;
    }
    return True;
}
