/* Drives native/counting/ from several threads, as the wrappers do, for ThreadSanitizer. Blocks
 * pass between the threads, which start and end, while another halts them and checks the ledger.
 * With an argument, the first thread is stuck in the recorder when a second comes. */
#include "native/counting/cells.h"
#include "native/counting/counts.h"
#include "native/options/options.h"
#include "record/heap/heap.h"

#include <stdio.h>
#include <stdlib.h>

enum { WORKERS = 3, WAVES = 3, ROUNDS = 6000, SLOTS = 64 };

Options options = {.detailed_frequency = 10, .most_snapshots = 20, .most_contexts = 1000};

static size_t *slots[SLOTS]; /* Each block holds its size. */
static __thread unsigned seed;
static ULong born_bytes;
static unsigned working;

/* The pc stands for the whole stack, so the memo needs no word to tell them apart. */
void unwind_mark(StackTop *top)
{
    *top = (StackTop){.pc = rand_r(&seed) % 512, .sp = 1};
}

unsigned unwind_words(const Unwinder *unwinder, const Addr *after,
                      StackWord words[UNWIND_MOST_WORDS])
{
    (void)unwinder, (void)after, (void)words;
    return 0;
}

void unwind_callers(Unwinder *unwinder)
{
    unwinder->count = 4;
    unwinder->is_whole = true;
    unwinder->unchanged = 0;
    for (unsigned i = 0; i < unwinder->count; i++)
        unwinder->returns[i] = 0x1000 + (unwinder->top.pc >> 3 * i) % 8;
}

void process_describe_call(Call *call)
{
    call->address = call->key.return_address;
}

static void replace_one(void)
{
    size_t size = sizeof size + rand_r(&seed) % (rand_r(&seed) % 8 ? 40 : 20000);
    size_t *memory = malloc(size);
    Block block = {(Addr)memory, *memory = size, .padding = 0};
    Thread *thread = thread_self();

    block.owner.site = counts_lock_at_site(thread, "malloc");
    counts_note_birth(thread, &block, NULL);
    thread_unlock(thread);
    __atomic_fetch_add(&born_bytes, size, __ATOMIC_RELAXED);
    if (!(memory = __atomic_exchange_n(&slots[rand_r(&seed) % SLOTS], memory, __ATOMIC_ACQ_REL)))
        return;
    thread_lock(thread);
    CHECK(cells_take((Addr)memory, &block) && block.size == *memory);
    counts_note_death(thread, &block);
    thread_unlock(thread);
    free(memory);
}

static void *work(void *number)
{
    seed = (Addr)number;
    for (int i = 0; i < ROUNDS; i++)
        replace_one();
    __atomic_fetch_sub(&working, 1, __ATOMIC_RELAXED);
    return NULL;
}

static void add_size(const Block *block, void *sum)
{
    *(ULong *)sum += block->size;
}

static void check_ledger(void)
{
    ULong in_cells = 0;

    CHECK(threads_halt());
    cells_each(add_size, &in_cells);
    CHECK(ledger_is_valid(&heap_ledger) && in_cells == heap_ledger.live.heap);
    threads_resume();
}

static void pass_blocks_around(void)
{
    pthread_t workers[WORKERS];
    ULong total = 0;

    for (Addr wave = 0; wave < WAVES; wave++) {
        __atomic_store_n(&working, WORKERS, __ATOMIC_RELAXED);
        for (Addr i = 0; i < WORKERS; i++)
            pthread_create(&workers[i], NULL, work, (void *)(wave * WORKERS + i));
        for (int i = 0; i < 3 && __atomic_load_n(&working, __ATOMIC_RELAXED); i++)
            check_ledger();
        for (int i = 0; i < WORKERS; i++)
            pthread_join(workers[i], NULL);
    }
    check_ledger();
    for (SiteId id = 1; id < heap_ledger.sites.records.count; id++)
        total += site_by_id(id)->total_bytes;
    printf("%s\n", total == born_bytes ? "balanced" : "unbalanced");
}

static void *ask_for_record(void *unused)
{
    (void)unused;
    return thread_self();
}

static void keep_first_lock(void)
{
    Thread *first = thread_self();
    pthread_t second;
    void *record;

    thread_lock(first);
    pthread_create(&second, NULL, ask_for_record, NULL);
    pthread_join(second, &record);
    thread_unlock(first);
    if (threads_halt()) {
        printf("%s, %s\n", record ? "counted" : "left out",
               threads_are_all_counted() ? "unknown" : "known");
        threads_resume();
    }
}

int main(int count, char **arguments)
{
    (void)arguments;
    counts_start(0);
    if (count > 1)
        keep_first_lock();
    else
        pass_blocks_around();
    return 0;
}
