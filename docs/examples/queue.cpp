// Jobs pass through a queue. One in ten fails, and is put aside for later.
#include <memory>
#include <vector>

struct Job {
    char input[2000];
};

static std::vector<std::shared_ptr<Job>> queue;

static void run(const std::shared_ptr<Job> &job)
{
    queue.push_back(job);
    queue.back()->input[0]++;
    queue.pop_back();
}

static void postpone(const std::shared_ptr<Job> &job)
{
    queue.push_back(job);
}

int main()
{
    for (int number = 0; number < 5000; number++) {
        auto job = std::make_shared<Job>();

        run(job);
        if (number % 10 == 0)
            postpone(job);
    }
}
