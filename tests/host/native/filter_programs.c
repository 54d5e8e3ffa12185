#include <linux/seccomp.h>

#include "native/attach/filter_program.h"
#include "support/cases.h"

enum { ARCHITECTURE = 7, NUMBER = 30 };

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define IF(test, value, yes, no) BPF_JUMP(BPF_JMP | (test), value, yes, no)
#define RETURN(action) BPF_STMT(BPF_RET, SECCOMP_RET_##action)
#define MAY_KILL(...)                                                                              \
    filter_program_may_kill((struct sock_filter[]){__VA_ARGS__},                                   \
                            sizeof((struct sock_filter[]){__VA_ARGS__}) /                          \
                                sizeof(struct sock_filter),                                        \
                            ARCHITECTURE, NUMBER)

static bool holds(unsigned test, uint32_t value)
{
    return MAY_KILL(LOAD(nr), IF(test, value, 0, 1), RETURN(KILL), RETURN(ALLOW));
}

TEST(a_filter_is_followed_by_number_and_architecture)
{
    EXPECT(holds(BPF_JEQ, NUMBER) && !holds(BPF_JEQ, NUMBER + 1));
    EXPECT(holds(BPF_JGT, NUMBER - 1) && !holds(BPF_JGT, NUMBER));
    EXPECT(holds(BPF_JGE, NUMBER) && !holds(BPF_JGE, NUMBER + 1));
    EXPECT(holds(BPF_JSET, 2) && !holds(BPF_JSET, 1));
    EXPECT(!MAY_KILL(LOAD(arch), IF(BPF_JEQ, ARCHITECTURE, 1, 0), RETURN(KILL), RETURN(ALLOW)));
    EXPECT(!MAY_KILL(LOAD(nr), BPF_STMT(BPF_ALU | BPF_AND, 3), IF(BPF_JEQ, NUMBER & 3, 1, 0),
                     RETURN(KILL), RETURN(ALLOW)));
    EXPECT(!MAY_KILL(IF(BPF_JA, 1, 0, 0), RETURN(KILL), RETURN(ALLOW)));
}

TEST(a_filter_that_looks_at_arguments_is_followed_both_ways)
{
    EXPECT(MAY_KILL(LOAD(args), IF(BPF_JEQ, 0, 0, 1), RETURN(ALLOW), RETURN(TRAP)));
    EXPECT(MAY_KILL(LOAD(args), IF(BPF_JEQ, 0, 1, 0), RETURN(ALLOW), RETURN(TRAP)));
    EXPECT(!MAY_KILL(LOAD(args), IF(BPF_JSET, 4, 0, 1), RETURN(ERRNO), RETURN(LOG)));
    /* Two ways meet with different values. */
    EXPECT(MAY_KILL(LOAD(args), IF(BPF_JEQ, 0, 0, 2), LOAD(arch), IF(BPF_JA, 1, 0, 0), LOAD(nr),
                    IF(BPF_JEQ, NUMBER, 0, 1), RETURN(ALLOW), RETURN(KILL)));
}

TEST(a_filter_that_cannot_be_followed_may_kill)
{
    EXPECT(MAY_KILL(LOAD(nr)));
    EXPECT(MAY_KILL(IF(BPF_JA, ~0U, 0, 0), RETURN(ALLOW)));
    EXPECT(MAY_KILL(BPF_STMT(BPF_RET | BPF_A, SECCOMP_RET_ALLOW)));
    EXPECT(MAY_KILL(BPF_STMT(BPF_RET, 0x12340000)));
}
