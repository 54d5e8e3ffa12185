/* Its allocator runs inside the library. So a block of any size is recorded here, once, and what
 * that allocator takes from malloc or mmap is its own. */
#include "native/library/hooks/interpreter.h"

#include "native/library/base/own_memory.h"
#include "native/library/counting/objects.h"
#include "native/library/counting/sampling.h"
#include "native/library/hooks/entry.h"
#include "native/library/hooks/requests.h"
#include "native/shared/dynamic.h"
#include "native/shared/target.h"

enum { BLOCK_ALIGNMENT = 2 * sizeof(Addr) };

static Dynamic program, interpreter;
static bool is_found;
static Addr was_finalizing;

/* The latest block, until an object is born in it. */
static __thread struct Fresh {
    Addr start;
    size_t size;
} fresh;

/* A stale pointer would hide a leak, so all from `kept` on is cleared. */
static inline __attribute__((always_inline)) void
note_birth(Thread *thread, void *memory, size_t size, size_t kept, const Block *replaced)
{
    Block born = {(Addr)memory, size, .padding = ROUND_UP(size, BLOCK_ALIGNMENT) - size};

    if (settings.wants_walks && kept < size && size - kept <= LARGEST_CLEARED)
        memset((char *)memory + kept, 0, size - kept);
    cells_expect(born.start);
    born.owner.site = stack_site(&thread->stack, ALLOCATOR_PyObject_Malloc);
    counts_note_birth(thread, &born, replaced);
}

/* With --sample, a recorded block is asked for so large that it comes from malloc. `free` then
 * hears of its death, and the interpreter can free all its blocks with no call of ours. */
static bool samples_are_mallocs;

static size_t size_to_ask(size_t size, bool is_recorded)
{
    return samples_are_mallocs && is_recorded ? MAX(size, PYTHON_LARGEST_POOLED + 1) : size;
}

/* By what the call takes from the distance to the next sample. A debug allocator adds to it. */
static bool passes_to_malloc(const PythonAllocator *original, size_t size)
{
    Long distance = this_thread.until_sample;

    this_thread.until_sample = INT32_MAX;
    original->release(original->context, original->allocate(original->context, size));

    bool has_passed = this_thread.until_sample == INT32_MAX - (Long)size - 1;

    this_thread.until_sample = distance;
    return has_passed;
}

/* Before any block is recorded. Not after an attach, since the next may want every block. */
static void choose_how_to_sample(void)
{
    /* So the heap grows by 1% at most. */
    enum { LEAST_SAMPLE_BYTES = 100 * PYTHON_LARGEST_POOLED };
    bool can = settings.socket_name && settings.sample_bytes >= LEAST_SAMPLE_BYTES;

    for (int domain = 0; can && domain < PYTHON_DOMAINS; domain++)
        can = passes_to_malloc(&python_hooks.originals[domain], PYTHON_LARGEST_POOLED + 1);
    if ((samples_are_mallocs = can))
        python_hooks_watch_releases(false);
}

/* With no count, the block need not be zeroed. */
static inline void *pass_on(const PythonAllocator *original, size_t count, size_t size)
{
    return count ? original->allocate_zeroed(original->context, count, size)
                 : original->allocate(original->context, size);
}

static __attribute__((noinline)) void *allocate_slowly(const PythonAllocator *original,
                                                       size_t count, size_t size)
{
    static bool has_chosen;
    size_t bytes = MAX(count, 1) * size;

    if (UNLIKELY(!has_chosen)) {
        has_chosen = python_hooks.has_been_called = true;
        choose_how_to_sample();
    }
    if (!call_is_recorded()) {
        if (session_state() == SESSION_NONE)
            python_hooks_watch_free_lists(false, true);
        return pass_on(original, count, size);
    }

    bool is_recorded = !sampling_passes_over(bytes);

    python_keep_float_list_full();
    enter();

    void *memory = pass_on(original, count > 0, size_to_ask(bytes, is_recorded));
    Thread *thread = memory && is_recorded ? thread_self() : NULL;

    if (LIKELY(thread))
        note_birth(thread, memory, bytes, count ? bytes : 0, NULL);
    fresh = (struct Fresh){(Addr)memory, bytes};
    leave();
    return memory;
}

static inline void *allocate(const PythonAllocator *original, size_t count, size_t size)
{
    if (UNLIKELY(!sampling_surely_passes_over(MAX(count, 1) * size)))
        return allocate_slowly(original, count, size);
    enter();

    void *memory = pass_on(original, count, size);

    this_thread.is_inside = false;
    return memory;
}

static __attribute__((noinline)) void *resize_slowly(const PythonAllocator *original, void *old,
                                                     size_t size)
{
    if (!call_is_recorded())
        return original->resize(original->context, old, size);

    bool records_new = !sampling_passes_over(size);

    enter();

    Thread *thread = records_new || !sampling_rules_out((Addr)old) ? thread_self() : NULL;
    Block dead;

    if (thread)
        thread_set_resizing(thread, true);

    bool was_known = thread && cells_take((Addr)old, &dead);
    void *memory = original->resize(original->context, old, size_to_ask(size, records_new));

    if (thread && memory && records_new)
        note_birth(thread, memory, size,
                   was_known ? dead.size
                   : old     ? size
                             : 0,
                   was_known ? &dead : NULL);
    else if (was_known && memory)
        counts_note_death(thread, &dead);
    else if (was_known)
        cells_add(&dead);
    if (thread)
        thread_set_resizing(thread, false);
    fresh = (struct Fresh){(Addr)memory, size};
    leave();
    return memory;
}

static inline void *resize(const PythonAllocator *original, void *old, size_t size)
{
    if (!sampling_rules_out((Addr)old) || !sampling_surely_passes_over(size))
        return resize_slowly(original, old, size);
    enter();

    void *memory = original->resize(original->context, old, size);

    this_thread.is_inside = false;
    return memory;
}

/* The heap is explained before the interpreter frees its modules, which hold nearly all of it. */
static __attribute__((noinline)) void release_slowly(const PythonAllocator *original, void *memory)
{
    bool is_ending = false;

    if (UNLIKELY(*(const Addr *)python_hooks.stacks->finalizing != was_finalizing)) {
        was_finalizing = *(const Addr *)python_hooks.stacks->finalizing;
        is_ending = was_finalizing != 0;
    }
    if (!call_is_recorded()) {
        original->release(original->context, memory);
        return;
    }
    python_keep_float_list_full();
    enter();
    if (UNLIKELY(is_ending) && session_is_for_this_process())
        request(REQUEST_INTERPRETER_END, NULL);
    note_free(memory);
    original->release(original->context, memory);
    leave();
}

static inline void release(const PythonAllocator *original, void *memory)
{
    if (LIKELY(sampling_rules_out((Addr)memory)))
        original->release(original->context, memory);
    else
        release_slowly(original, memory);
}

/* An object from a list of free ones is a new block in the place of the old. */
static void note_new_object(Addr object, size_t prefix)
{
    bool is_fresh = object - fresh.start < fresh.size;
    Block dead;

    fresh.size = 0;
    if (is_fresh || !call_is_recorded())
        return;
    enter();

    Thread *thread = thread_self();

    if (thread && (cells_take(object, &dead) || cells_take(object - prefix, &dead))) {
        if (dead.start + dead.size > object)
            note_birth(thread, (void *)dead.start, dead.size, dead.size, &dead);
        else
            cells_add(&dead);
    }
    leave();
}

#define DEFINE_ALLOCATOR(domain)                                                                   \
    static void *allocate_##domain(void *context, size_t size)                                     \
    {                                                                                              \
        return (void)context, allocate(&python_hooks.originals[domain], 0, size);                  \
    }                                                                                              \
    static void *allocate_zeroed_##domain(void *context, size_t count, size_t size)                \
    {                                                                                              \
        return (void)context,                                                                      \
               allocate(&python_hooks.originals[domain], count ?: 1, count ? size : 0);            \
    }                                                                                              \
    static void *resize_##domain(void *context, void *old, size_t size)                            \
    {                                                                                              \
        return (void)context, resize(&python_hooks.originals[domain], old, size);                  \
    }                                                                                              \
    static void release_##domain(void *context, void *memory)                                      \
    {                                                                                              \
        (void)context, release(&python_hooks.originals[domain], memory);                           \
    }
#define ALLOCATOR_OF(domain)                                                                       \
    (PythonAllocator)                                                                              \
    {                                                                                              \
        NULL, allocate_##domain, allocate_zeroed_##domain, resize_##domain, release_##domain       \
    }

DEFINE_ALLOCATOR(PYTHON_MEMORY)
DEFINE_ALLOCATOR(PYTHON_OBJECTS)

/* A program that uses a library's variable has the one copy that counts. */
static Addr find_symbol(const PythonImage *image, const char *name)
{
    (void)image;
    return (program.section ? dynamic_find(&program, name) : 0) ?: dynamic_find(&interpreter, name);
}

static bool read_here(const PythonImage *image, Addr start, void *copy, size_t count)
{
    (void)image;
    return dynamic_peek_here(copy, start, count);
}

static Dynamic dynamic_of(const LoadedObject *object)
{
    const ElfW(Phdr) *segment = loaded_segment_of_type(object, PT_DYNAMIC);

    return (Dynamic){dynamic_peek_here, object->bias,
                     segment ? object->bias + segment->p_vaddr : 0};
}

static bool hook(const PythonLayout *layout, const LoadedObject *object, Definition evaluator)
{
    const ElfW(Phdr) *code = loaded_segment_at(object, evaluator.address);
    PythonStacks *stacks = layout->version.is_known && code ? own_map(sizeof *stacks) : NULL;
    Definition runtime = {0};

    if (!stacks || !scripts_prepare())
        return false;
    stacks->layout = *layout;
    stacks->layout.is_here = true;
    stacks->code = (CodeRange){object->bias + code->p_vaddr, code->p_memsz};
    stacks->evaluator =
        (CodeRange){evaluator.address, ((const ElfW(Sym) *)evaluator.entry)->st_size};
    stacks->number_line = scripts_number_line;
    python_hooks.stacks = stacks;
    if (dynamic_next_definition(&interpreter, PYTHON_RUNTIME, &runtime))
        python_hooks.runtime =
            (CodeRange){runtime.address, ((const ElfW(Sym) *)runtime.entry)->st_size};
    python_hooks.ours[PYTHON_MEMORY] = ALLOCATOR_OF(PYTHON_MEMORY);
    python_hooks.ours[PYTHON_OBJECTS] = ALLOCATOR_OF(PYTHON_OBJECTS);
    python_hooks.on_new_object = note_new_object;
    return python_stacks_start(stacks, objects_path_of(object)) && python_hooks_install();
}

/* To hear of each object that is used again would cost more than all the rest of --sample. */
static void follow_settings(bool is_running)
{
    if (scripts_are_watched())
        python_hooks_watch_free_lists(!settings.sample_bytes, is_running);
}

/* The caller holds the recorder's lock. */
static void try_object(const LoadedObject *object)
{
    static PythonLayout layout;
    Definition evaluator = {0};

    if (is_found)
        return;
    interpreter = dynamic_of(object);
    if (!*object->name && !program.section)
        program = interpreter;
    if (!interpreter.section ||
        !dynamic_next_definition(&interpreter, PYTHON_EVALUATOR, &evaluator) ||
        !python_layout_find(&layout, &(PythonImage){find_symbol, read_here, NULL, sizeof(Addr)}))
        return;
    is_found = true;

    bool is_hooked = hook(&layout, object, evaluator);

    scripts_start(object_number_at(evaluator.address & ~THUMB_BIT), layout.version.minor,
                  is_hooked);
    threads_forget_stacks();
}

static void try_late_object(const LoadedObject *object)
{
    bool was_found = is_found;

    try_object(object);
    if (is_found && !was_found)
        follow_settings(false);
}

static int try_listed_object(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size, (void)data;
    recorder_lock();
    try_object(
        &(LoadedObject){info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum, info->dlpi_name});
    recorder_unlock();
    return is_found;
}

void interpreter_look(bool is_running)
{
    if (!settings.follows_scripts)
        return;
    dl_iterate_phdr(try_listed_object, NULL);
    follow_settings(is_running);
    if (samples_are_mallocs && is_running)
        samples_are_mallocs = !python_hooks_watch_releases(true);
    objects_on_new = try_late_object;
}
