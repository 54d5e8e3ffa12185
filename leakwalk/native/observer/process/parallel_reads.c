#include "native/observer/process/parallel_reads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "native/observer/process/proc.h"
#include "record/process/process.h"

/* More would only wait for the memory. */
enum { MOST_THREADS = 4, BYTES_WORTH_A_THREAD = 2 << 20 };

typedef struct {
    const Array *pieces;
    atomic_size_t next;
} Job;

void piece_read(const MemoryPiece *piece)
{
    for (size_t done = 0, count; done < piece->size; done += count) {
        Addr at = piece->start + done;

        if (!(count = proc_read_some(at, piece->to + done, piece->size - done))) {
            count = MIN(process_page_bytes() - at % process_page_bytes(), piece->size - done);
            memset(piece->to + done, 0, count);
        }
    }
}

static bool read_next(Job *job)
{
    size_t index = atomic_fetch_add(&job->next, 1);

    if (index < array_size(job->pieces))
        piece_read(array_at(job->pieces, index));
    return index < array_size(job->pieces);
}

static void *read_all(void *job)
{
    while (read_next(job))
        ;
    return NULL;
}

static unsigned threads_for(const Array *pieces)
{
    size_t bytes = 0;
    cpu_set_t usable;

    for (size_t i = 0; i < array_size(pieces); i++)
        bytes += ARRAY_AT(MemoryPiece, pieces, i)->size;
    if (bytes < 2 * BYTES_WORTH_A_THREAD || sched_getaffinity(0, sizeof usable, &usable) != 0)
        return 1;
    return MIN(bytes / BYTES_WORTH_A_THREAD, (size_t)MIN(CPU_COUNT(&usable), MOST_THREADS));
}

bool parallel_read(const Array *pieces, bool (*may_go_on)(void *data), void *data)
{
    Job job = {.pieces = pieces};
    pthread_t others[MOST_THREADS];
    unsigned started = 0;
    bool goes_on = true;

    for (unsigned left = threads_for(pieces); left > 1; left--)
        started += pthread_create(&others[started], NULL, read_all, &job) == 0;
    while (goes_on && read_next(&job))
        goes_on = !may_go_on || may_go_on(data);
    job.next = array_size(pieces);
    while (started)
        pthread_join(others[--started], NULL);
    return goes_on;
}
