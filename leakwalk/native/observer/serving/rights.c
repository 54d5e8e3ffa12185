#include "native/observer/serving/rights.h"

#include <grp.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "native/observer/process/proc.h"

static struct {
    bool are_changed;
    int count;
    gid_t groups[256];
} own;

/* The first of the four numbers is the real one, and the last that for files. */
static long id_of(int pid, const char *field, unsigned place)
{
    char *at = (char *)proc_field(proc_text("../%d/status", pid), field);
    long id = -1;

    for (unsigned i = 0; i <= place && *at; i++)
        id = (long)strtoul(at, &at, 10);
    return id;
}

/* In a user namespace, everyone who has no number there is given this one. */
static bool may_be_anyone(uid_t user)
{
    return user == strtoul(proc_text("../sys/kernel/overflowuid"), NULL, 10) && user &&
           !strstr(proc_text("../self/uid_map"), "4294967295") && *proc_text("../self/uid_map");
}

bool rights_are_shared_with(uid_t user)
{
    return !may_be_anyone(user) &&
           (user == 0 || user == geteuid() || (long)user == id_of(proc.pid, "Uid", 0));
}

static bool shares_namespace(int pid, const char *kind)
{
    struct stat ours;
    struct stat its;

    return stat(text_brief("/proc/self/ns/%s", kind), &ours) != 0 ||
           (stat(text_brief("/proc/%d/ns/%s", pid, kind), &its) == 0 && ours.st_ino == its.st_ino);
}

/* Root in a container is not root here. */
const char *rights_take_those_of(int pid)
{
    long user = id_of(pid, "Uid", 3);
    long group = id_of(pid, "Gid", 3);

    if (geteuid() != 0)
        return user == 0 || user == (long)geteuid() ? NULL : "it is asked for by another user";
    if (user == -1 || !proc_shares_root(pid) || (user == 0 && !shares_namespace(pid, "mnt")))
        return "it is asked for from a container or a chroot, where the name may mean another file";
    if (user == 0)
        return NULL;
    own.are_changed = true;
    own.count = getgroups(COUNT_OF(own.groups), own.groups);
    setfsgid(group);
    setfsuid(user);
    return setgroups(0, NULL) == 0 && setfsuid(-1) == (int)user && setfsgid(-1) == (int)group
               ? NULL
               : "leakwalk cannot take the rights of the user who asks for it";
}

void rights_restore(void)
{
    if (!own.are_changed)
        return;
    own.are_changed = false;
    setfsuid(geteuid());
    setfsgid(getegid());
    setgroups(MAX(own.count, 0), own.groups);
}
