/* Finds the memory and registers through which the program can reach its heap. */
#include "core/base/text.h"
#include "record/blocks/foreign.h"
#include "record/heap/mappings.h"
#include "valgrind/code/functions.h"
#include "valgrind/roots/area.h"
#include "valgrind/roots/thread_roots.h"
#include "valgrind/stacks/capture.h"

/* Static TLS and the thread's control block lie on either side of the thread pointer. This decides
 * only what a root is called. */
enum { TLS_REACH = 16384, SMALL_TLS_REACH = 24 * sizeof(Addr) };

/* A part of a segment that is a thread's stack or TLS. The rest is globals or mappings. */
typedef struct {
    Addr start, end;
    Bool is_dead;
    NamedArea area;
} Stretch;

typedef struct {
    Array *stretches; /* In order of address. */
    AreaVisitor visit;
    void *data;
} Search;

static void add_stretch(const Search *search, Stretch stretch)
{
    if (stretch.start < stretch.end)
        array_add(search->stretches, &stretch);
}

/* musl keeps the first thread's TLS in a small global variable, among ordinary ones. If that has no
 * symbol, its size is estimated. */
static Stretch tls_around(Addr pointer)
{
    const Mapping *mapping = mapping_at(pointer);
    Addr global = global_holding(pointer);
    Stretch tls = {0};

    if (global) {
        tls = (Stretch){.start = MAX(global, pointer - TLS_REACH), .end = pointer};
        while (tls.end < pointer + TLS_REACH && global_holding(tls.end) == global)
            tls.end += sizeof(Addr);
    } else if (mapping) {
        Bool is_in_object = VG_(DebugInfo_sect_kind)(NULL, pointer) != Vg_SectUnknown;
        SizeT reach = is_in_object ? SMALL_TLS_REACH : TLS_REACH;

        tls.start = MAX(mapping->range.first, pointer - reach);
        tls.end = MIN(range_last(&mapping->range) + 1, pointer + reach);
    }
    return tls;
}

static void add_thread(const Search *search, const ThreadRoots *roots)
{
    NamedArea registers = {{0, sizeof roots->registers, roots->registers},
                           .root = {ROOT_REGISTERS, .thread = roots->serial}};
    NamedArea stack = {.root = {ROOT_STACK, roots->serial, .address = roots->high},
                       .thread = capture_options.mode == CAPTURE_SHADOW ? roots->thread : 0};
    Stretch tls = tls_around(roots->thread_pointer);

    search->visit(&registers.area, search->data);
    add_stretch(search, (Stretch){roots->low, roots->sp, .is_dead = True});
    add_stretch(search, (Stretch){roots->sp, roots->high, False, stack});
    if (tls.start < roots->high && roots->high <= tls.end)
        tls.start = roots->high;
    tls.area.root = (Root){ROOT_TLS, roots->serial, .address = roots->thread_pointer};
    add_stretch(search, tls);
}

static Int lowest_first(const void *first, const void *second)
{
    return THREE_WAY(((const Stretch *)first)->start, ((const Stretch *)second)->start);
}

static void visit_but_allocators(const Search *search, const NamedArea *area, Addr start, Addr end)
{
    for (Addr last; start < end; start = last + 1) {
        Bool is_own = foreign_is_no_root(start, &last);
        NamedArea part = *area;

        last = MIN(last, end - 1);
        part.area = (RootArea){start, last + 1, NULL};
        if (!is_own)
            search->visit(&part.area, search->data);
    }
}

static void visit_segment(const Search *search, Addr start, Addr end)
{
    const NamedArea plain = {.root.kind = ROOT_GLOBAL};

    for (size_t i = 0; i < array_size(search->stretches) && start < end; i++) {
        const Stretch *stretch = ARRAY_AT(Stretch, search->stretches, i);

        if (stretch->end <= start || stretch->start >= end)
            continue;
        visit_but_allocators(search, &plain, start, stretch->start);
        if (!stretch->is_dead)
            visit_but_allocators(search, &stretch->area, MAX(start, stretch->start),
                                 MIN(end, stretch->end));
        start = stretch->end;
    }
    visit_but_allocators(search, &plain, start, end);
}

/* The dynamic linker and the C library fill in the start of an object's data, then protect it. */
static Bool was_writable(const NSegment *segment)
{
    const NSegment *next = VG_(am_find_nsegment)(segment->end + 1);

    return segment->hasR && !segment->hasX && segment->kind == SkFileC && next &&
           next->kind == SkFileC && next->hasW && next->ino == segment->ino;
}

/* Reading a device can hang, or change it. */
static Bool holds_roots(const NSegment *segment)
{
    const HChar *path = segment_path(segment);
    Bool is_device = path && (VKI_S_ISCHR(segment->mode) || VKI_S_ISBLK(segment->mode)) &&
                     !text_starts_with(path, "/dev/zero");

    return (segment->hasW || was_writable(segment)) && !segment->isCH && !is_device;
}

/* A copy, since the scan maps memory as it goes. */
static Array *segment_starts(Arena *arena)
{
    Array *copy = NEW_ARRAY_IN(arena, Addr);
    Int count;
    Addr *starts = VG_(get_segment_starts)(SkAnonC | SkFileC | SkShmC, &count);

    array_add_many(copy, starts, count);
    VG_(free)(starts);
    return copy;
}

void process_each_root_area(Arena *arena, AreaVisitor visit, void *data)
{
    Search search = {NEW_ARRAY_IN(arena, Stretch), visit, data};
    const Array *threads = thread_roots_all(arena);
    const Array *starts = segment_starts(arena);

    for (size_t i = 0; i < array_size(threads); i++)
        add_thread(&search, ARRAY_AT(ThreadRoots, threads, i));
    array_sort(search.stretches, lowest_first);
    for (size_t i = 0; i < array_size(starts); i++) {
        const NSegment *segment = VG_(am_find_nsegment)(*ARRAY_AT(Addr, starts, i));

        if (holds_roots(segment))
            visit_segment(&search, segment->start, segment->end + 1);
    }
}
