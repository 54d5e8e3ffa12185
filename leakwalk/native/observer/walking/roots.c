#include "native/observer/walking/roots.h"

#include "core/base/text.h"
#include "core/saving/file_reading.h"
#include "native/observer/heaps/glibc.h"
#include "native/observer/process/proc.h"
#include "native/observer/reading/counters_file.h"
#include "native/observer/reading/journal_reader.h"
#include "native/observer/reading/objects.h"
#include "native/observer/walking/memory.h"
#include "record/heap/heap.h"
#include "record/heap/mappings.h"
#include "record/heap/recording.h"

#include <stdlib.h>

/* Memory that is not what its region would suggest. */
typedef enum { STRETCH_ROOT, STRETCH_DEAD, STRETCH_ALLOCATORS } StretchKind;

typedef struct {
    MappedRange range;
    StretchKind kind;
    Root root;
} Stretch;

typedef struct {
    RootArea area;
    Root root; /* What is the same for all its words. ROOT_GLOBAL stands for mappings too. */
    Process *process;
} NamedArea;

static AddressMap stretches = {.record_size = sizeof(Stretch)};
static const Array *seen_threads;
static Span64 allocator;
static bool allocator_is_glibc;

/* It takes the place of what was there. */
static void set(ULong start, ULong end, StretchKind kind, Root root)
{
    if (start < end && end - 1 <= ~(Addr)0) {
        range_remove(&stretches, start, end - 1, NULL, NULL);
        range_add(&stretches, start, end - 1, &(Stretch){.kind = kind, root});
    }
}

static void claim(ULong start, ULong end)
{
    set(start, end, STRETCH_ALLOCATORS, (Root){0});
}

void roots_name(Addr start, Addr end, Root root)
{
    set(start, end, STRETCH_ROOT, root);
}

void roots_leave_out(Addr start, Addr end)
{
    set(start, end, STRETCH_DEAD, (Root){0});
}

void roots_leave_out_heaps(const Heaps *heaps)
{
    for (const HeapSpan *span = range_from(&heaps->spans, 0); span;
         span = range_from(&heaps->spans, range_last(&span->range) + 1)) {
        if (span->kind != SPAN_OF_HOLDERS)
            roots_leave_out(span->range.first, range_last(&span->range) + 1);
    }
}

static bool is_mapped_throughout(Addr start, Addr end)
{
    for (const Region *region; start < end; start = region->end) {
        if (!(region = region_at(surveyed_regions, start)) || region_has_file(region))
            return false;
    }
    return true;
}

/* The kernel can list one as several regions. */
static void claim_thread_heaps(Process *process, const Region *region)
{
    const Addr most = glibc_thread_heap_bytes(process->word_bytes);
    ThreadHeap heap;

    for (Addr at = ROUND_UP(region->start, most); at && at < region->end; at += most) {
        if (glibc_thread_heap_at(process, at, &heap) &&
            is_mapped_throughout(at, at + heap.writable))
            claim(at, at + heap.writable);
    }
}

static void claim_mapped_ranges(Process *process)
{
    enum { MOST_EDGES = 1 << 20 };
    Addr list = counters_file.header->allocator_ranges;
    ULong count = 0;
    ULong edges[2];

    process->read(process, list, &count, sizeof count);
    for (ULong i = 0; i < MIN(count, MOST_EDGES) &&
                      process->read(process, list + (1 + i) * sizeof *edges, edges, sizeof edges);
         i += 2)
        claim(edges[0], edges[1]);
}

static void claim_heaps(Process *process)
{
    volatile CountersHeader *header = counters_file.header;

    claim_mapped_ranges(process);
    claim(header->first_break, process_word(process, header->break_address));
    for (size_t i = 0; allocator_is_glibc && i < array_size(surveyed_regions); i++) {
        const Region *region = array_at(surveyed_regions, i);

        if (region->is_readable && region->is_writable && !region_has_file(region))
            claim_thread_heaps(process, region);
    }
}

void roots_survey(Process *process)
{
    volatile CountersHeader *header = counters_file.header;

    allocator = header->allocator;
    allocator_is_glibc = header->allocator_is_glibc;
    range_remove(&stretches, 0, ~(Addr)0, NULL, NULL);
    /* Blocks that are not known may hold those that are, so then the heaps are roots. */
    if (!recording.run.is_attached &&
        !(header->troubles & (TROUBLE_NO_MEMORY | TROUBLE_OWN_NEW | TROUBLE_OWN_MALLOC)))
        claim_heaps(process);
    for (unsigned i = 0; i < MOST_OWN_SPANS; i++)
        set(header->own_spans[i].start, header->own_spans[i].end, STRETCH_DEAD, (Root){0});
}

/* The process says what its allocator has, and may be wrong by terabytes. */
bool roots_is_allocators(Addr start, Addr end)
{
    if (!is_mapped_throughout(start, end))
        return false;
    for (const Stretch *one; start < end; start = range_last(&one->range) + 1) {
        one = range_from(&stretches, start);
        if (!one || one->range.first > start || one->kind != STRETCH_ALLOCATORS)
            return false;
    }
    return true;
}

void roots_take_threads(const Array *threads)
{
    seen_threads = threads;
}

/* A thread that is on some other stack, or whose stack pointer is not known, may need all of it.
 * Gives 0 if it has ended. */
static Addr live_start(const ThreadStack *stack, Addr start)
{
    Addr live = 0;

    for (size_t i = 0; i < array_size(seen_threads); i++) {
        const SeenThread *thread = array_at(seen_threads, i);

        if (thread->inner_id == stack->kernel_id)
            live = start <= thread->sp && thread->sp <= stack->frames_end ? thread->sp : start;
    }
    return live;
}

/* An ended thread's variables are dead, but its control block holds what the loader allocated. */
static void set_stack(Process *process, const ThreadStack *stack)
{
    Addr start = stack->range.first;
    Addr end = range_last(&stack->range) + 1;
    Addr live = live_start(stack, start);
    Root frames = {ROOT_STACK, stack->serial, .address = stack->frames_end};
    Root variables = {ROOT_TLS, stack->serial, .address = stack->frames_end};

    if (process_word(process, stack->witness) != start ||
        process_word(process, stack->witness + process->word_bytes) != stack->frames_end)
        return;
    set(start, end, STRETCH_DEAD, (Root){0});
    if (live) {
        set(live, stack->frames_end, STRETCH_ROOT, frames);
        set(stack->frames_end, end, STRETCH_ROOT, variables);
    } else {
        set(MAX(start, stack->control_start), MIN(end, stack->control_end), STRETCH_ROOT, frames);
    }
}

/* Where the text of the arguments and the environment starts, which on x86 can look like pointers
 * into the heap. */
static Addr start_of_text(void)
{
    enum { ARGUMENTS_FIELD = 48 };

    return proc.base ? 0 : (Addr)proc_stat_field(ARGUMENTS_FIELD);
}

/* Its variables lie in memory that the loader has mapped. How far is a guess, which decides only
 * what a root is called. */
static void set_first_stack(void)
{
    enum { REACH = 16384 };
    const Region *stack = region_at(surveyed_regions, first_stack.frames_end);
    Addr own = first_stack.witness;
    const Region *variables = region_at(surveyed_regions, own);

    if (stack) {
        Addr live = live_start(&first_stack, stack->start) ?: first_stack.frames_end;
        Addr text = start_of_text();
        Span64 stale = counters_file.header->start_frames;

        set(stack->start, live, STRETCH_DEAD, (Root){0});
        set(live, stack->end, STRETCH_ROOT, (Root){ROOT_STACK, 1, .address = stack->end});
        set(MAX(stale.start, stack->start), MIN(stale.end, stack->end), STRETCH_DEAD, (Root){0});
        if (text > first_stack.frames_end)
            set(MIN(text, stack->end), stack->end, STRETCH_DEAD, (Root){0});
    }
    if (!variables || region_has_file(variables) || own < REACH)
        return;

    Addr low = MAX(variables->start, own - REACH);
    Addr high = MIN(variables->end - own, REACH) + own;

    for (const Stretch *above;
         (above = range_from(&stretches, low)) && above->range.first < high && low < high;) {
        if (above->range.first > own)
            high = above->range.first;
        else
            low = MIN(high - 1, range_last(&above->range)) + 1;
    }
    set(low, high, STRETCH_ROOT, (Root){ROOT_TLS, 1, .address = own});
}

static unsigned serial_at(Addr sp)
{
    const Stretch *stretch = range_from(&stretches, sp);

    return stretch && stretch->range.first <= sp ? stretch->root.thread : 0;
}

/* The loader fills in the start of an object's data, and then protects it. */
static bool holds_roots(const Region *region, const Region *next)
{
    bool was_writable = !region->is_executable && region_has_file(region) && next &&
                        next->is_writable && next->path == region->path;

    return region_is_plain(region) && (region->is_writable || was_writable);
}

static void visit_region(const Region *region, Process *process, AreaVisitor visit, void *data)
{
    for (Addr start = region->start, end; start < region->end; start = end) {
        const Stretch *stretch = range_from(&stretches, start);
        bool is_in = stretch && stretch->range.first <= start;

        end = !stretch ? region->end
              : is_in  ? MIN(region->end - 1, range_last(&stretch->range)) + 1
                       : MIN(region->end, stretch->range.first);
        if (!is_in || stretch->kind == STRETCH_ROOT)
            visit(&(NamedArea){{start, end, NULL}, is_in ? stretch->root : (Root){0}, process}.area,
                  data);
    }
}

void roots_each_in_memory(Process *process, AreaVisitor visit, void *data)
{
    for (size_t i = 0; i < array_size(surveyed_regions); i++) {
        const Region *region = array_at(surveyed_regions, i);

        if (holds_roots(region, i + 1 < array_size(surveyed_regions) ? region + 1 : NULL))
            visit_region(region, process, visit, data);
    }
}

void roots_visit_registers(Process *process, unsigned thread, RootArea registers, AreaVisitor visit,
                           void *data)
{
    visit(&(NamedArea){registers, {ROOT_REGISTERS, .thread = thread}, process}.area, data);
}

void roots_each_area(Process *process, Arena *arena, AreaVisitor visit, void *data)
{
    (void)arena;
    for (const ThreadStack *stack = range_from(&thread_stacks, 0); stack;
         stack = range_from(&thread_stacks, range_last(&stack->range) + 1))
        set_stack(process, stack);
    set_first_stack();
    for (size_t i = 0; i < array_size(seen_threads); i++) {
        const SeenThread *thread = array_at(seen_threads, i);

        if (thread->rest == THREAD_STOPPED)
            roots_visit_registers(process, serial_at(thread->sp),
                                  (RootArea){0, sizeof(Registers), &thread->traced.registers},
                                  visit, data);
    }
    roots_each_in_memory(process, visit, data);
}

bool roots_is_in_object(Process *process, Addr address, AddressRange *same)
{
    const Region *region = region_from(surveyed_regions, address);
    bool is_in = region && region->start <= address;

    (void)process;
    *same = is_in ? (AddressRange){region->start, region->end - 1}
                  : (AddressRange){address, region ? region->start - 1 : ~(Addr)0};
    return is_in && region->is_readable && region_has_file(region) && object_around(address);
}

/* With 32-bit addresses many constants look like pointers, but a word that is as its file has it is
 * none. */
static bool is_constant(const CodeObject *object, Addr address, Addr value, unsigned word_bytes)
{
    const Region *region = region_at(surveyed_regions, address);
    int file = file_of(object)->file.descriptor;
    Addr stored = 0;

    return file >= 0 && region && region_has_file(region) &&
           file_read_whole(file, region->offset + (address - region->start), &stored, word_bytes) &&
           stored == value;
}

static bool is_in_allocator(Addr address)
{
    return allocator.start <= address && address < allocator.end;
}

bool roots_is_link_to_free_chunk(Process *process, Addr value)
{
    Block block;

    return allocator_is_glibc && process->block_holding(process, value, &block) &&
           value != block.start &&
           value == block.start + block.size + block.padding - process->word_bytes;
}

/* Any other allocator's own words hold only what it has allocated for itself. */
static bool is_allocators_link(Process *process, Addr value)
{
    Block block;

    if (allocator_is_glibc || !process->block_holding(process, value, &block))
        return roots_is_link_to_free_chunk(process, value);

    ContextId context = block.owner.site ? site_by_id(block.owner.site)->context : CONTEXT_CUT;

    for (; !context_is_root(context); context = context_by_id(context)->parent) {
        if (is_in_allocator(context_call(context)->address))
            return false;
    }
    return true;
}

bool roots_describe_word(RootArea *plain_area, Addr address, Addr value, Root *root,
                         const char **variable)
{
    const NamedArea *area = (NamedArea *)plain_area;
    const CodeObject *object = area->area.registers ? NULL : object_around(address);

    (void)variable;
    *root = area->root;
    if (!object && root->kind == ROOT_GLOBAL) {
        const Mapping *mapping = mapping_at(address);

        *root = (Root){ROOT_MAPPING,
                       .address = mapping ? mapping->range.first
                                          : ROUND_DOWN(address, process_page_bytes()),
                       .context = mapping ? mapping->context : CONTEXT_START_UP};
    }
    if (!object || root->kind == ROOT_STACK)
        return true;
    if (object->is_replacement || is_constant(object, address, value, area->process->word_bytes) ||
        (is_in_allocator(address) && is_allocators_link(area->process, value)))
        return false;

    const ElfSymbol *symbol = object_symbol_at(object, address);

    *root = (Root){ROOT_GLOBAL, .address = symbol ? symbol->start + object->bias : address,
                   .object = object, .symbol = symbol ? text_intern(symbol->name) : NULL};
    return true;
}
