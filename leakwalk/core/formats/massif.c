#include "core/formats/massif.h"

#include "core/base/text.h"
#include "core/blame/labels.h"
#include "core/formats/heading.h"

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
    Output *out;
    ULong significant_bytes;
    unsigned most_levels;
} Tree;

static int largest_first(const void *first, const void *second)
{
    const Group *one = first;
    const Group *other = second;

    return THREE_WAY(other->bytes, one->bytes)
               ?: THREE_WAY(one->frame->address, other->frame->address);
}

/* O(branches). If only some of them end here, those get a note, so that the children add up. */
static Array *group_by_frame(Branch *branches)
{
    static SourceFrame end_note = NOTE_FRAME("(no further callers)");
    Array *groups = NEW_ARRAY(Group);

    for (Branch *branch = branches, *next; branch; branch = next) {
        SourceFrame *frame = view_frame(branch->view) ?: &end_note;

        if (!frame->scratch)
            frame->scratch = (long)array_add(groups, &(Group){.frame = frame}) + 1;
        Group *group = ARRAY_AT(Group, groups, frame->scratch - 1);
        next = branch->next;
        branch->next = group->branches;
        group->branches = branch;
        group->bytes += branch->bytes;
    }
    bool all_ended = end_note.scratch && array_size(groups) == 1;
    for (size_t i = 0; i < array_size(groups); i++)
        ARRAY_AT(Group, groups, i)->frame->scratch = 0;
    if (all_ended)
        array_truncate(groups, 0);
    array_sort(groups, largest_first);
    return groups;
}

static void write_node(const Tree *tree, unsigned level, const char *label, Group node);

static void write_child(const Tree *tree, unsigned level, Group group)
{
    const char *label = without_comment_sign(label_frame(group.frame));

    if (group.frame->address)
        label = text_format("0x%lX: %s", group.frame->address, label);
    if (level == tree->most_levels || !view_frame(group.branches->view))
        group.branches = NULL;
    for (Branch *branch = group.branches; branch; branch = branch->next)
        branch->view = view_outer(branch->view);
    write_node(tree, level, label, group);
}

static void write_remainder(const Tree *tree, unsigned level, ULong bytes, size_t places)
{
    print(tree->out, "%*sn0: %llu in %zu place%s below massif's threshold (%.2f%%)\n", (int)level,
          "", bytes, places, places == 1 ? "," : "s, all", massif_threshold);
}

/* The recursion is as deep as the tree, which `most_levels` bounds. */
static void write_node(const Tree *tree, unsigned level, const char *label, Group node)
{
    Array *groups = group_by_frame(node.branches);
    size_t shown = array_size(groups);
    ULong remainder = 0;

    while (shown > 0 && ARRAY_AT(Group, groups, shown - 1)->bytes < tree->significant_bytes)
        remainder += ARRAY_AT(Group, groups, --shown)->bytes;
    size_t merged = array_size(groups) - shown;
    print(tree->out, "%*sn%zu: %llu %s\n", (int)level, "", shown + (merged > 0), node.bytes, label);

    for (size_t i = 0; i <= shown; i++) {
        if (merged && (i == shown || ARRAY_AT(Group, groups, i)->bytes < remainder)) {
            write_remainder(tree, level + 1, remainder, merged);
            merged = 0;
        }
        if (i < shown)
            write_child(tree, level + 1, *ARRAY_AT(Group, groups, i));
    }
    array_delete(groups);
}

static void write_tree(Output *out, Totals totals, const Array *usage, const Xtree *stacks,
                       const char *root_label)
{
    Tree tree = {out, (ULong)((double)totals_sum(totals) * massif_threshold / 100),
                 view_options.depth <= MOST_LEVELS ? MOST_LEVELS : MOST_LEVELS_ON_REQUEST};
    Branch *branches = NEW_ZEROED(Branch, array_size(usage));
    Group root = {.bytes = totals.heap};

    for (size_t i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);

        if (share->bytes) {
            branches[i] = (Branch){xtree_view(stacks, share->context), share->bytes, root.branches};
            root.branches = &branches[i];
        }
    }
    write_node(&tree, 0, root_label, root);
    platform_release(branches);
}

static void write_totals(Output *out, size_t number, const Snapshot *snapshot)
{
    static const char *const kinds[] = {"empty", "empty", "detailed", "peak"};

    print(out,
          "#-----------\nsnapshot=%zu\n#-----------\ntime=%llu\nmem_heap_B=%llu\n"
          "mem_heap_extra_B=%llu\nmem_stacks_B=%llu\nheap_tree=%s\n",
          number, snapshot->time, snapshot->totals.heap, snapshot->totals.extra,
          snapshot->totals.stacks, kinds[snapshot->kind]);
}

static void write_header(Output *out, const Run *run)
{
    print(out, "desc: %s\n", without_comment_sign(run->options ?: "(none)"));
    heading_write_command(out, run);
    print(out, "time_unit: %s\n", time_unit_names[run->time_unit]);
}

void massif_write(Output *out, const Profile *profile)
{
    const char *root_label =
        profile->run.counts_pages
            ? "(page allocation syscalls) mmap/mremap/brk, --alloc-fns, etc."
            : "(heap allocation functions) malloc/new/new[], --alloc-fns, etc.";

    write_header(out, &profile->run);
    for (size_t i = 0; i < array_size(profile->snapshots); i++) {
        const Snapshot *snapshot = ARRAY_AT(Snapshot, profile->snapshots, i);

        write_totals(out, i, snapshot);
        if (snapshot->kind >= SNAPSHOT_DETAILED) {
            Array *usage = usage_unpack(snapshot->usage);

            write_tree(out, snapshot->totals, usage, &(Xtree){0}, root_label);
            array_delete(usage);
        }
    }
}

static void write_event(Output *out, unsigned number, const Xtree *xtree)
{
    const XtreeMeasure *measure = &xtree->measures[number / 2];
    bool in_blocks = number % 2;
    Array *usage = array_copy(measure->usage);
    Snapshot snapshot = {.kind = SNAPSHOT_DETAILED, .time = number};

    for (size_t i = 0; i < array_size(usage); i++) {
        Share *share = ARRAY_AT(Share, usage, i);

        if (in_blocks)
            share->bytes = share->blocks;
        snapshot.totals.heap += share->bytes;
    }
    write_totals(out, number, &snapshot);
    write_tree(out, snapshot.totals, usage, xtree,
               text_format("%s%s : %s %s", measure->name, in_blocks ? "Bk" : "B",
                           in_blocks ? "blocks" : "bytes", measure->meaning));
    array_delete(usage);
}

void massif_write_xtree(Output *out, const Run *run, const Xtree *xtree)
{
    write_header(out, run);
    for (unsigned event = 0; event < 2 * xtree->count; event++)
        write_event(out, event, xtree);
}
