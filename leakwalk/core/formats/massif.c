#include "output/massif.h"

#include "base/text.h"
#include "blame/labels.h"
#include "output/run.h"

double massif_threshold = 1.0;

/* ms_print recurses, and Perl warns at a depth of 100. The root is the first level. */
enum { MOST_LEVELS = 98, MOST_LEVELS_ON_REQUEST = 1000 };

/* One stack, at the level of the tree that is being written. */
typedef struct Branch {
    View view;
    ULong bytes;
    struct Branch *next;
} Branch;

/* The branches that share a frame. */
typedef struct {
    SourceFrame *frame;
    ULong bytes;
    Branch *branches;
} Group;

typedef struct {
    OutputFile *file;
    ULong significant_bytes;
    UInt most_levels;
} Tree;

static Int largest_first(const void *first, const void *second)
{
    const Group *one = first;
    const Group *other = second;

    return THREE_WAY(other->bytes, one->bytes)
               ?: THREE_WAY(one->frame->address, other->frame->address);
}

/* O(branches). If only some of them end here, those get a note, so that the children add up. */
static XArray *group_by_frame(Branch *branches)
{
    static SourceFrame end_note = NOTE_FRAME("(no further callers)");
    XArray *groups = NEW_ARRAY(Group);

    for (Branch *branch = branches, *next; branch; branch = next) {
        SourceFrame *frame = view_frame(branch->view) ?: &end_note;

        if (!frame->scratch)
            frame->scratch = VG_(addToXA)(groups, &(Group){.frame = frame}) + 1;
        Group *group = ARRAY_AT(Group, groups, frame->scratch - 1);
        next = branch->next;
        branch->next = group->branches;
        group->branches = branch;
        group->bytes += branch->bytes;
    }
    Bool all_ended = end_note.scratch && array_size(groups) == 1;
    for (Word i = 0; i < array_size(groups); i++)
        ARRAY_AT(Group, groups, i)->frame->scratch = 0;
    VG_(dropTailXA)(groups, all_ended);
    array_sort(groups, largest_first);
    return groups;
}

static void write_node(const Tree *tree, UInt level, const HChar *label, Group node);

static void write_child(const Tree *tree, UInt level, Group group)
{
    const HChar *label = without_comment_sign(label_frame(group.frame));

    if (group.frame->address)
        label = text_format("0x%lX: %s", group.frame->address, label);
    if (level == tree->most_levels || !view_frame(group.branches->view))
        group.branches = NULL;
    for (Branch *branch = group.branches; branch; branch = branch->next)
        branch->view = view_outer(branch->view);
    write_node(tree, level, label, group);
}

static void write_remainder(const Tree *tree, UInt level, ULong bytes, Word places)
{
    file_printf(tree->file, "%*sn0: %llu in %ld place%s below massif's threshold (%.2f%%)\n",
                (Int)level, "", bytes, places, places == 1 ? "," : "s, all", massif_threshold);
}

/* The recursion is as deep as the tree, which `most_levels` bounds. */
static void write_node(const Tree *tree, UInt level, const HChar *label, Group node)
{
    XArray *groups = group_by_frame(node.branches);
    Word shown = array_size(groups);
    ULong remainder = 0;

    while (shown > 0 && ARRAY_AT(Group, groups, shown - 1)->bytes < tree->significant_bytes)
        remainder += ARRAY_AT(Group, groups, --shown)->bytes;
    Word merged = array_size(groups) - shown;
    file_printf(tree->file, "%*sn%ld: %llu %s\n", (Int)level, "", shown + (merged > 0), node.bytes,
                label);

    for (Word i = 0; i <= shown; i++) {
        if (merged && (i == shown || ARRAY_AT(Group, groups, i)->bytes < remainder)) {
            write_remainder(tree, level + 1, remainder, merged);
            merged = 0;
        }
        if (i < shown)
            write_child(tree, level + 1, *ARRAY_AT(Group, groups, i));
    }
    VG_(deleteXA)(groups);
}

static void write_tree(OutputFile *file, Totals totals, const XArray *usage, ViewOf view_of,
                       const HChar *root_label)
{
    Tree tree = {file, (ULong)((double)totals_sum(totals) * massif_threshold / 100),
                 view_options.depth <= MOST_LEVELS ? MOST_LEVELS : MOST_LEVELS_ON_REQUEST};
    Branch *branches = NEW_ZEROED(Branch, array_size(usage));
    Group root = {.bytes = totals.heap};

    for (Word i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);

        if (share->bytes) {
            branches[i] = (Branch){view_of(share->context), share->bytes, root.branches};
            root.branches = &branches[i];
        }
    }
    write_node(&tree, 0, root_label, root);
    VG_(free)(branches);
}

void massif_write_snapshot(OutputFile *file, UInt number, const Snapshot *snapshot, XArray *usage,
                           ViewOf view_of, const HChar *root_label)
{
    static const HChar *const kinds[] = {"empty", "empty", "detailed", "peak"};

    file_printf(file,
                "#-----------\nsnapshot=%u\n#-----------\ntime=%llu\nmem_heap_B=%llu\n"
                "mem_heap_extra_B=%llu\nmem_stacks_B=%llu\nheap_tree=%s\n",
                number, snapshot->time, snapshot->totals.heap, snapshot->totals.extra,
                snapshot->totals.stacks, kinds[snapshot->kind]);
    if (usage) {
        write_tree(file, snapshot->totals, usage, view_of, root_label);
        VG_(deleteXA)(usage);
    }
}

void massif_write_header(OutputFile *file)
{
    file_printf(file, "desc: %s\n", without_comment_sign(profiled_run.options ?: "(none)"));
    run_write_command(file);
    file_printf(file, "time_unit: %s\n", profiled_run.time_unit);
}

void massif_write_snapshots(OutputFile *file, const void *snapshots)
{
    const HChar *root_label =
        profiled_run.counts_pages
            ? "(page allocation syscalls) mmap/mremap/brk, --alloc-fns, etc."
            : "(heap allocation functions) malloc/new/new[], --alloc-fns, etc.";

    massif_write_header(file);
    for (Word i = 0; i < array_size(snapshots); i++) {
        const Snapshot *snapshot = ARRAY_AT(Snapshot, snapshots, i);
        XArray *usage = snapshot->kind < SNAPSHOT_DETAILED ? NULL : snapshot_usage(snapshot);

        massif_write_snapshot(file, i, snapshot, usage, view_for_files, root_label);
    }
}
