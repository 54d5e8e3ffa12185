#include "walk/roots.h"

#include "base/text.h"
#include "heap/foreign.h"
#include "profile/mappings.h"
#include "stacks/capture.h"
#include "stacks/recorder.h"
#include "walk/thread_roots.h"

/* Static TLS and the thread's control block lie on either side of the thread pointer. This decides
 * only what a root is called. */
enum { TLS_REACH = 16384 };

/* A stretch that is not what its segment would suggest. */
typedef struct {
    Addr start, end;
    Bool is_dead;
    RootArea area;
} Stretch;

typedef struct {
    XArray *stretches; /* In order of address. */
    AreaVisitor visit;
    void *data;
} Search;

static void add_stretch(const Search *search, Stretch stretch)
{
    if (stretch.start < stretch.end)
        VG_(addToXA)(search->stretches, &stretch);
}

static void add_thread(const Search *search, const ThreadRoots *roots)
{
    RootArea registers = {.root = {ROOT_REGISTERS, roots->serial, 0, 0}};
    Bool has_frames = capture_options.mode == CAPTURE_SHADOW;
    RootArea stack = {{ROOT_STACK, roots->serial, roots->high, 0}, has_frames ? roots->thread : 0};
    RootArea local = {.root = {ROOT_TLS, roots->serial, roots->thread_pointer, 0}};
    const Mapping *mapping = mapping_from(roots->thread_pointer);

    search->visit(&registers, (Addr)roots->registers, (Addr)(roots->registers + ARCH_GENERAL_COUNT),
                  search->data);
    add_stretch(search, (Stretch){roots->low, roots->sp, .is_dead = True});
    add_stretch(search, (Stretch){roots->sp, roots->high, False, stack});
    if (mapping && mapping->start <= roots->thread_pointer) {
        Addr start = MAX(mapping->start, roots->thread_pointer - TLS_REACH);
        Addr end = MIN(mapping->last + 1, roots->thread_pointer + TLS_REACH);

        add_stretch(search,
                    (Stretch){start < roots->high && roots->high <= end ? roots->high : start, end,
                              False, local});
    }
}

static Int lowest_first(const void *first, const void *second)
{
    return THREE_WAY(((const Stretch *)first)->start, ((const Stretch *)second)->start);
}

static void visit_but_allocators(const Search *search, const RootArea *area, Addr start, Addr end)
{
    for (Addr last; start < end; start = last + 1) {
        Bool is_own = foreign_is_own_memory(start, &last);

        last = MIN(last, end - 1);
        if (!is_own)
            search->visit(area, start, last + 1, search->data);
    }
}

static void visit_segment(const Search *search, Addr start, Addr end)
{
    const RootArea plain = {.root.kind = ROOT_GLOBAL};

    for (Word i = 0; i < array_size(search->stretches) && start < end; i++) {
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
    const HChar *path = segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
    Bool is_device = path && (VKI_S_ISCHR(segment->mode) || VKI_S_ISBLK(segment->mode)) &&
                     !text_starts_with(path, "/dev/zero");

    return (segment->hasW || was_writable(segment)) && !segment->isCH && !is_device;
}

void roots_each_area(AreaVisitor visit, void *data)
{
    Search search = {NEW_ARRAY(Stretch), visit, data};
    XArray *threads = thread_roots_all();
    Int count;

    for (Word i = 0; i < array_size(threads); i++)
        add_thread(&search, ARRAY_AT(ThreadRoots, threads, i));
    array_sort(search.stretches, lowest_first);

    Addr *starts = VG_(get_segment_starts)(SkAnonC | SkFileC | SkShmC, &count);
    for (Int i = 0; i < count; i++) {
        const NSegment *segment = VG_(am_find_nsegment)(starts[i]);

        if (holds_roots(segment))
            visit_segment(&search, segment->start, segment->end + 1);
    }
    VG_(free)(starts);
    VG_(deleteXA)(threads);
    VG_(deleteXA)(search.stretches);
}

/* A word belongs to the function that made the outermost call below it. */
static Root frame_root(const RootArea *area, Addr word)
{
    Root root = area->root;
    const Frame *frame = recorder_top(area->thread);

    root.frame_return = arch_return_address_for(VG_(get_IP)(area->thread));
    for (; frame->sp <= word; frame--)
        root.frame_return = frame->return_address;
    root.start = frame->sp;
    return root;
}

static Root memory_root(Addr word)
{
    const HChar *name;
    PtrdiffT offset;

    if (VG_(get_datasym_and_offset)(VG_(current_DiEpoch)(), word, &name, &offset))
        return (Root){.kind = ROOT_GLOBAL, .start = word - offset};
    if (VG_(DebugInfo_sect_kind)(NULL, word) != Vg_SectUnknown)
        return (Root){.kind = ROOT_GLOBAL, .start = word};
    const Mapping *mapping = mapping_from(word);
    return (Root){.kind = ROOT_MAPPING,
                  .start = mapping && mapping->start <= word ? mapping->start : VG_PGROUNDDN(word)};
}

Root root_of_word(const RootArea *area, Addr word)
{
    if (area->root.kind == ROOT_GLOBAL)
        return memory_root(word);
    return area->thread ? frame_root(area, word) : area->root;
}
