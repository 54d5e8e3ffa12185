/* Of 300 objects of each kind, a line keeps a reference to every third. With an argument, there is
 * a second thread, so that the counts are atomic. */
#include <memory>
#include <thread>
#include <vector>

#include "testing.h"

struct Job {
    int done = 0;
};

static std::vector<std::shared_ptr<Job>> *working;

OPAQUE static void run(const std::shared_ptr<Job> &job)
{
    working->push_back(job);
    working->back()->done++;
    working->pop_back();
}

OPAQUE static void retry(const std::shared_ptr<Job> &job)
{
    working->push_back(job); /* @retry */
    AFTERWARDS();
}

struct Tree {
    std::shared_ptr<Tree> self;
};

OPAQUE static void knot(const std::shared_ptr<Tree> &tree)
{
    tree->self = tree; /* @knot */
    AFTERWARDS();
}

int main(int count, char **)
{
    if (count > 1)
        std::thread([] {}).join();
    working = new std::vector<std::shared_ptr<Job>>;
    for (int n = 0; n < 300; n++) {
        auto job = std::make_shared<Job>();
        std::shared_ptr<Tree> tree(new Tree);

        run(job);
        if (n % 3 == 0) {
            retry(job);
            knot(tree);
        }
    }
    wipe_stack();
}
