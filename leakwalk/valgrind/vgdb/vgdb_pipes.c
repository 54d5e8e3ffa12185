#include "valgrind/vgdb/vgdb_pipes.h"

#include "core/base/text.h"
#include "valgrind/options/options.h"
#include "valgrind/platform/chroot_paths.h"
#include "valgrind/platform/users.h"

typedef enum { COMMANDS, REPLIES, COUNTERS, FILE_KINDS } FileKind;

Bool core_is_forking;

static Int held[] = {[COMMANDS] = -1, [REPLIES] = -1};
static const HChar *owner; /* Saved when the pipes are made: daemons overwrite their environment. */
static Bool traces_children;
static const HChar *obstacle;

static const HChar *from_environment(const HChar *name, const HChar *other_name)
{
    const HChar *value = VG_(getenv)(name) ?: VG_(getenv)(other_name);

    return value && !VG_(strchr)(value, '/') ? value : "???";
}

/* The end of the pipes' names, USER-on-HOST, which Valgrind takes from the environment. */
static const HChar *owner_now(void)
{
    return text_format("%s-on-%s", from_environment("LOGNAME", "USER"),
                       from_environment("HOST", "HOSTNAME"));
}

/* As the core names it. Good until the next call. */
static const HChar *path_for(FileKind kind, Int process, const HChar *ending)
{
    static const HChar *const middles[] = {"from-vgdb-to", "to-vgdb-from", "shared-mem-vgdb"};
    static HChar path[VKI_PATH_MAX];
    const HChar *prefix = VG_(clo_vgdb_prefix);

    VG_(snprintf)(path, sizeof path, "%s-%s-%d-by-%s", prefix, middles[kind], process, ending);
    return path;
}

static FileKind kind_of(const HChar *path)
{
    FileKind kind = COMMANDS;

    if (!owner || !text_starts_with(path, VG_(clo_vgdb_prefix)))
        return FILE_KINDS;
    while (kind < FILE_KINDS && !text_starts_with(path, path_for(kind, VG_(getpid)(), "")))
        kind++;
    return kind;
}

Bool vgdb_pipes_have(const HChar *path)
{
    return kind_of(path) != FILE_KINDS;
}

void vgdb_pipes_remove(Int process)
{
    for (FileKind kind = COMMANDS; VG_(clo_vgdb) != VGDB_IS_OFF && kind < FILE_KINDS; kind++)
        path_remove(path_for(kind, process, owner_now()));
}

/* The pipes would be the effective user's, who could then act as the real or the saved one. */
static Bool could_become_another_user(void)
{
    UInt real = 0;
    UInt effective = 0;
    UInt saved = 0;

    system_call(ID_CALL(getresuid), (UWord)&real, (UWord)&effective, (UWord)&saved);
    return effective != 0 && (real != effective || saved != effective);
}

/* NULL if this process can have pipes. */
static const HChar *obstacle_to_pipes(void)
{
    owner = owner_now();
    vgdb_pipes_remove(VG_(getpid)());
    const HChar *path = path_for(COUNTERS, VG_(getpid)(), owner);
    SysRes made = path_open(path, VKI_O_WRONLY | VKI_O_CREAT | VKI_O_EXCL, 0600);

    if (sr_isError(made))
        return text_format("cannot make %s: %s. Give --vgdb-prefix a folder that user %u owns, or "
                           "use --write-on",
                           text_escaped(path, ""), VG_(strerror)(sr_Err(made)), effective_user());
    VG_(close)((Int)sr_Res(made));
    path_remove(path);
    return NULL;
}

static void report_obstacle(void)
{
    if (obstacle && VG_(clo_verbosity) > 0)
        print(platform_log(), "Note: vgdb cannot reach this process, which %s.\n", obstacle);
}

void vgdb_pipes_init(void)
{
    owner = owner_now();
    VG_(clo_vgdb_prefix) = options_absolute_path(VG_(clo_vgdb_prefix)); /* Daemons change folder. */
    if (options.started_in && VG_(clo_vgdb) != VGDB_IS_OFF && (obstacle = obstacle_to_pipes()))
        VG_(clo_vgdb) = VGDB_IS_OFF;
    report_obstacle();
}

/* With a reader of our own, a reply can be written before vgdb has opened its end. */
void vgdb_pipes_hold(void)
{
    for (FileKind kind = COMMANDS; VG_(clo_vgdb) != VGDB_IS_OFF && kind <= REPLIES; kind++) {
        Int flags = kind == COMMANDS ? VKI_O_RDONLY | VKI_O_NONBLOCK : VKI_O_RDWR;

        if (held[kind] < 0)
            held[kind] = descriptor_hide(
                path_open(path_for(kind, VG_(getpid)(), owner), flags | OPEN_NO_LINK, 0));
    }
}

/* A pipe that stays open keeps what an interrupted vgdb left unread. */
static void drop_old_replies(void)
{
    struct vki_pollfd waiting = {held[REPLIES], VKI_POLLIN, 0};
    HChar bytes[256];

    while (sr_Res(VG_(poll)(&waiting, 1, 0)) == 1 && VG_(read)(waiting.fd, bytes, sizeof bytes) > 0)
        continue;
}

SysRes vgdb_pipes_open(const HChar *path, Int flags, Int mode)
{
    FileKind kind = kind_of(path);

    if (kind > REPLIES || held[kind] < 0)
        return path_open(path, flags, mode);
    if (kind == REPLIES)
        drop_old_replies();
    return VG_(dup)(held[kind]);
}

void vgdb_pipes_leave_parent(void)
{
    for (FileKind kind = COMMANDS; kind <= REPLIES; kind++) {
        if (held[kind] >= 0)
            VG_(close)(held[kind]);
        held[kind] = -1;
    }
    if (VG_(clo_vgdb) != VGDB_IS_OFF)
        obstacle = could_become_another_user() ? "could still become another user. Use --write-on"
                                               : obstacle_to_pipes();
    /* The core's handler makes pipes if it finds this set. */
    traces_children = VG_(clo_trace_children);
    VG_(clo_trace_children) = traces_children && !obstacle;
}

void vgdb_pipes_start_child(ThreadId thread)
{
    VG_(clo_trace_children) = traces_children;
    report_obstacle();
    if (VG_(clo_vgdb) != VGDB_IS_OFF && !obstacle && !traces_children) {
        VG_(gdbserver_activity)(thread);
        VG_(force_vgdb_poll)();
    }
}
