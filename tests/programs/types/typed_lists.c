/* An intrusive list in a global, and rings of which one is held and the others are lost. */
#include <stdlib.h>

#define APART __attribute__((noinline))

struct list {
    struct list *next, *prev;
};

typedef struct {
    long id;
    struct list siblings;
    char *text;
} Job;

struct ring {
    long id;
    struct ring *partner;
};

struct secret; /* Only typed_secret.c defines it. */
struct secret *secret_new(void);

struct {
    long version;
    struct list jobs;
    struct ring *rings[4];
    struct secret *secret;
} state = {1, {&state.jobs, &state.jobs}, {NULL}, NULL};

APART static void add_job(void)
{
    Job *job = calloc(1, sizeof *job);

    job->text = calloc(1, 1000);
    job->siblings = (struct list){&state.jobs, state.jobs.prev};
    state.jobs.prev = state.jobs.prev->next = &job->siblings;
}

APART static struct ring *new_member(struct ring *partner)
{
    struct ring *member = calloc(1, sizeof *member);

    member->partner = partner;
    return member;
}

APART static void make_ring(struct ring *volatile *where)
{
    struct ring *first = new_member(NULL);

    *where = first->partner = new_member(first);
}

int main(void)
{
    static struct ring *volatile latest;

    for (int i = 0; i < 50; i++)
        make_ring(&latest);
    latest = NULL;
    make_ring(&state.rings[2]);
    for (int i = 0; i < 20; i++)
        add_job();
    state.secret = secret_new();
    return 0;
}
