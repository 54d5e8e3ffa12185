#include "native/roots/areas.h"

#include "core/base/text.h"
#include "native/code/loaded.h"
#include "native/host/own_memory.h"
#include "native/roots/memory.h"
#include "native/roots/stacks.h"
#include "record/blocks/all_blocks.h"
#include "record/heap/mappings.h"
#include "record/scan/own_process.h"

#include <sys/auxv.h>
#include <unistd.h>

Allocator program_allocator;

typedef struct {
    RootArea area;
    Root root; /* What is the same for all its words. ROOT_GLOBAL stands for mappings too. */
} NamedArea;

typedef struct {
    AreaVisitor visit;
    void *data;
} Search;

/* The heaps of glibc's arenas for threads lie at multiples of their greatest size. Each starts with
 * its arena, which follows such a start, the heap before, its size, and how much is writable. */
static void claim_thread_heaps(const Region *region)
{
    const Addr most = sizeof(Addr) == 8 ? 64 << 20 : 1 << 20;

    for (Addr at = ROUND_UP(region->start, most); at && at < region->end; at += most) {
        const Addr *words = (const Addr *)at;

        if (words[0] % most - 1 < 16 * sizeof(Addr) && words[1] % most == 0 && words[2] &&
            words[2] <= words[3] && words[3] <= MIN(most, region->end - at) &&
            words[3] % process_page_bytes() == 0)
            own_memory_set(at, words[3], OF_ALLOCATOR);
    }
}

void areas_claim_heaps(void)
{
    const Allocator *allocator = &program_allocator;

    own_memory_set(allocator->first_break, (Addr)sbrk(0) - allocator->first_break, OF_ALLOCATOR);
    if (!allocator->is_glibc)
        own_memory_set(allocator->object.first, allocator->object.last - allocator->object.first,
                       OF_ALLOCATOR);
    for (size_t i = 0; allocator->is_glibc && i < array_size(surveyed_regions); i++) {
        const Region *region = array_at(surveyed_regions, i);

        if (region->is_readable && region->is_writable && !region_has_file(region))
            claim_thread_heaps(region);
    }
}

static void visit_part(const Search *search, Addr start, Addr end, Root root)
{
    for (Addr next; start < end; start = next) {
        Addr other;
        bool is_recorders = own_memory_holds(OF_RECORDER, start, &other);
        bool is_own = own_memory_holds(OF_ALLOCATOR, start, &next) || is_recorders;

        next = MIN(MIN(next - 1, other - 1), end - 1) + 1;
        if (!is_own)
            search->visit(&(NamedArea){{start, next, NULL}, root}.area, search->data);
    }
}

static void visit_copy(const Search *search, const void *words, size_t bytes, unsigned serial)
{
    search->visit(&(NamedArea){{0, bytes, words}, {ROOT_REGISTERS, .thread = serial}}.area,
                  search->data);
}

/* A thread that is on some other stack, or whose registers are not known, may need all of it. */
static Addr live_start(const ThreadStack *stack)
{
    Addr start = stack->frames_end;

    for (const SeenThread *thread = seen_threads.all;
         thread < seen_threads.all + seen_threads.count; thread++) {
        if (stack->range.first <= thread->sp && thread->sp <= stack->frames_end)
            return thread->sp;
        if (thread->kernel_id == stack->kernel_id)
            start = stack->range.first;
    }
    return start;
}

/* The first thread's variables lie in memory that the loader has mapped. How far is a guess, which
 * decides only what a root is called. */
static void visit_plain(const Search *search, const Region *region, Addr start, Addr end)
{
    enum { REACH = 16384 };
    Addr own = first_thread_variables;
    Addr low = MIN(MAX(own - REACH, start), end);
    Addr high = region_has_file(region) || own < start || own >= end ? low : MIN(own + REACH, end);

    visit_part(search, start, low, (Root){ROOT_GLOBAL, 0, .address = 0});
    visit_part(search, low, high, (Root){ROOT_TLS, 1, .address = own});
    visit_part(search, high, end, (Root){ROOT_GLOBAL, 0, .address = 0});
}

/* The C library unmaps a stack unseen. One that is still there starts a region, after its guard. */
static void visit_region(const Search *search, const Region *region)
{
    const ThreadStack *stack = range_from(&thread_stacks, region->start);
    Addr start = region->start;

    if (stack && stack->range.first == start && range_last(&stack->range) < region->end &&
        !region_has_file(region)) {
        start = range_last(&stack->range) + 1;
        visit_part(search, live_start(stack), stack->frames_end,
                   (Root){ROOT_STACK, stack->serial, .address = stack->frames_end});
        visit_part(search, stack->frames_end, start,
                   (Root){ROOT_TLS, stack->serial, .address = stack->frames_end});
    }
    visit_plain(search, region, start, region->end);
}

/* The loader fills in the start of an object's data, and then protects it. Reading a device can
 * hang, or change it. */
static bool holds_roots(const Region *region, const Region *next)
{
    static const char *const plain_devices[] = {"/dev/zero*", "/dev/shm/*", NULL};
    bool was_writable = !region->is_executable && region_has_file(region) && next &&
                        next->is_writable && next->path == region->path;

    return region->is_readable && (region->is_writable || was_writable) &&
           (!text_starts_with(region->path, "/dev/") ||
            text_matches_any(region->path, plain_devices));
}

static void add_first_stack(void)
{
    const Region *region = region_from(surveyed_regions, getauxval(AT_RANDOM));

    if (!region)
        return;
    range_remove(&thread_stacks, region->start, region->end - 1, NULL, NULL);
    range_add(&thread_stacks, region->start, region->end - 1,
              &(ThreadStack){.frames_end = region->end, first_thread_id, .serial = 1});
}

void process_each_root_area(Arena *arena, AreaVisitor visit, void *data)
{
    Search search = {visit, data};

    (void)arena;
    add_first_stack();
    for (unsigned i = 1; i < seen_threads.count; i++) {
        const SeenThread *thread = &seen_threads.all[i];
        const ThreadStack *stack = range_from(&thread_stacks, thread->sp);

        visit_copy(&search, &thread->registers, thread->sp ? sizeof thread->registers : 0,
                   stack && stack->range.first <= thread->sp ? stack->serial : 0);
    }
    for (unsigned i = 0; i < thread_starts.count; i++) {
        const ThreadStart *start = HASH_AT(ThreadStart, thread_starts, i);

        visit_copy(&search, &start->argument, sizeof start->argument, start->node.key);
    }
    for (size_t i = 0; i < array_size(surveyed_regions); i++) {
        const Region *region = array_at(surveyed_regions, i);

        if (holds_roots(region, i + 1 < array_size(surveyed_regions) ? region + 1 : NULL))
            visit_region(&search, region);
    }
}

/* With 32-bit addresses many constants look like pointers, but a word that is as its file has it is
 * none. */
static bool is_constant(const CodeObject *object, const Addr *word)
{
    const Region *region = region_from(surveyed_regions, (Addr)word);
    const void *stored = elf_bytes(object_opened(object)->file,
                                   region->offset + ((Addr)word - region->start), sizeof *word);

    return region_has_file(region) && stored && memcmp(stored, word, sizeof *word) == 0;
}

/* glibc's lists of free chunks point at their headers, whose first word is the last of the block
 * before. */
static bool is_link_to_free_chunk(const Addr *word)
{
    Block block;

    return program_allocator.is_glibc && program_allocator.object.first <= (Addr)word &&
           (Addr)word <= program_allocator.object.last && any_block_holding(*word, &block) &&
           *word == block.start + block.size + block.padding - sizeof(Addr);
}

bool process_describe_word(RootArea *area, Addr address, Addr value __attribute__((unused)),
                           Root *root, const char **variable)
{
    const Addr *word = (const Addr *)address;
    const CodeObject *object = object_around((Addr)word);

    (void)variable;
    *root = ((NamedArea *)area)->root;
    if (root->kind != ROOT_GLOBAL)
        return true;
    if (!object) {
        const Mapping *mapping = mapping_at((Addr)word);

        *root = (Root){ROOT_MAPPING,
                       .address =
                           mapping ? mapping->range.first : ROUND_DOWN(word, process_page_bytes()),
                       .context = mapping ? mapping->context : CONTEXT_START_UP};
        return true;
    }
    if (object->is_replacement || is_constant(object, word) || is_link_to_free_chunk(word))
        return false;

    const ElfSymbol *symbol =
        elf_symbol_at(object_opened(object)->symbols, (Addr)word - object->bias);
    *root = (Root){ROOT_GLOBAL, .address = symbol ? symbol->start + object->bias : (Addr)word,
                   .object = object, .symbol = symbol ? text_intern(symbol->name) : NULL};
    return true;
}
