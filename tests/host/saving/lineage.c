#include "record/saving/lineage.h"

#include "support/host.h"

enum { LAUNCHER = 1, MIDDLE, DAEMON };
static bool gone[DAEMON + 1];

static bool is_gone(int process)
{
    return gone[process];
}

static bool daemon_has_name(bool sees_launcher, int master)
{
    Lineage lineage = {0};

    lineage_descend(&lineage, LAUNCHER, sees_launcher);
    lineage_descend(&lineage, MIDDLE, true);
    return lineage_has_plain_name(&lineage, DAEMON, master, is_gone);
}

TEST(a_daemon_takes_the_name_once_it_knows_that_all_its_ancestors_have_gone)
{
    gone[MIDDLE] = true;
    EXPECT(!daemon_has_name(true, 0));
    gone[LAUNCHER] = true;
    EXPECT(daemon_has_name(true, 0) && daemon_has_name(true, DAEMON));
    EXPECT(!daemon_has_name(true, MIDDLE) && !daemon_has_name(false, 0));
}

TEST(a_master_has_two_children_at_once)
{
    Lineage lineage = {0};

    EXPECT(!lineage_makes_master(&lineage, is_gone));
    lineage.last_child = MIDDLE;
    EXPECT(lineage_makes_master(&lineage, is_gone));
    gone[MIDDLE] = true;
    EXPECT(!lineage_makes_master(&lineage, is_gone));
}
