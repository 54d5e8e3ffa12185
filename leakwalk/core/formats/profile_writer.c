#include "output/profile_file.h"

#include "arch/arch.h"
#include "blame/symbols.h"
#include "output/profile_format.h"
#include "output/run.h"
#include "profile/timeline.h"
#include "watch/watchlist.h"

static void write_text(OutputFile *file, const HChar *text)
{
    Bool is_none = !text || !*text;

    file_printf(file, is_none ? " " PROFILE_NONE : " ");
    for (const HChar *at = text; !is_none && *at; at++) {
        UChar byte = *at;
        Bool is_plain = byte > ' ' && byte < 0x7f && byte != '%' && (byte != '-' || at > text);

        file_printf(file, is_plain ? "%c" : "%%%02X", byte);
    }
}

static void write_context(OutputFile *file, ContextId context)
{
    static const HChar *const roots[] = {PROFILE_ROOT_CONTEXTS};

    if (context_is_root(context))
        write_text(file, context < CONTEXT_ROOT ? NULL : roots[context - CONTEXT_ROOT]);
    else
        file_printf(file, " %u", context - CONTEXT_FIRST_CALL);
}

static void write_place(OutputFile *file, const CodeObject *object, Addr address)
{
    if (object)
        file_printf(file, " %u 0x%lx", object->id, address - object->bias);
    else
        file_printf(file, " " PROFILE_NONE " 0x%lx", address);
}

static void write_run(OutputFile *file)
{
    file_printf(file, "%s %d\nrun %s %d %s %s", PROFILE_MAGIC, PROFILE_VERSION, ARCH_NAME,
                profiled_run.pid, profiled_run.time_unit,
                profiled_run.counts_pages ? "pages" : "blocks");
    write_text(file, profiled_run.command);
    write_text(file, profiled_run.options);
    file_printf(file, "\n");
}

static void write_objects(OutputFile *file)
{
    for (UInt id = 0; id < all_objects.count; id++) {
        const CodeObject *object = TABLE_AT(CodeObject, all_objects, id);

        file_printf(file, "object %u", id);
        write_text(file, object->path);
        write_text(file, object->soname);
        file_printf(file, " 0x%lx 0x%lx 0x%lx 0x%llx %d", object->bias, object->start, object->end,
                    object->file_offset, object->is_replacement);
        write_text(file, object->identity.build_id);
        write_text(file, object->identity.debug_link);
        file_printf(file, " 0x%x 0x%x\n", object->identity.debug_link_crc,
                    object->identity.text_checksum);
    }
}

/* `written` holds the first frame of each place that has been. */
static void write_frames(OutputFile *file, OSet *written, const XArray *frames)
{
    const SourceFrame *first = ARRAY_AT(SourceFrame, frames, 0);

    if ((array_size(frames) == 1 && !first->function && !first->file) ||
        VG_(OSetWord_Contains)(written, (UWord)first))
        return;
    VG_(OSetWord_Insert)(written, (UWord)first);
    file_printf(file, "place");
    write_place(file, first->object, first->address);
    for (const SourceFrame *frame = first; frame < first + array_size(frames); frame++) {
        file_printf(file, "\nframe");
        write_text(file, frame->function);
        write_text(file, frame->directory);
        write_text(file, frame->file);
        file_printf(file, " %u", frame->line);
    }
    file_printf(file, "\n");
}

static void write_calls(OutputFile *file)
{
    OSet *written = VG_(OSetWord_Create)(VG_(malloc), "places", VG_(free));

    for (UInt id = 0; id < all_calls.count; id++) {
        const Call *call = call_by_id(id);
        Bool has_left = (call->key.flags & CALL_LEFT) != 0;

        write_frames(file, written, symbols_of_place(call->object, call->address, False));
        if (has_left)
            write_frames(file, written,
                         symbols_of_place(call->target_object, call->key.target, True));
        file_printf(file, "call %u", id);
        write_place(file, call->object, call->address);
        file_printf(file, " %d", (call->key.flags & CALL_SIGNAL) != 0);
        /* An allocator that is watched by its offset is the end of its stack, and has not left. */
        if (has_left || (call->has_unnamed_callee && !watchlist_find(call->key.target))) {
            file_printf(file, has_left ? " left" : " entered");
            write_place(file, call->target_object, call->key.target);
        }
        file_printf(file, "\n");
    }
    VG_(OSetWord_Destroy)(written);
}

static void write_contexts(OutputFile *file)
{
    for (ContextId id = CONTEXT_FIRST_CALL; id < all_contexts.count; id++) {
        file_printf(file, "context");
        write_context(file, id);
        write_context(file, context_by_id(id)->parent);
        file_printf(file, " %u\n", context_by_id(id)->call);
    }
}

static void write_measure(OutputFile *file, ProfileMeasure measure, const XArray *usage)
{
    static const HChar *const names[] = {PROFILE_MEASURE_NAMES};

    file_printf(file, "measure %s\n", names[measure]);
    for (Word i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);

        file_printf(file, "share");
        write_context(file, share->context);
        file_printf(file, " %lld %lld\n", share->bytes, share->blocks);
    }
}

static void write_measures(OutputFile *file, const WalkFindings *findings)
{
    static const Measure counted[] = {[PROFILE_LIVE] = MEASURE_LIVE,
                                      [PROFILE_PEAK] = MEASURE_PEAK,
                                      [PROFILE_TOTAL] = MEASURE_ALLOCATED,
                                      [PROFILE_TEMPORARY] = MEASURE_TEMPORARY,
                                      [PROFILE_FREED] = MEASURE_FREED};

    for (UInt i = 0; i < COUNT_OF(counted) && (i != PROFILE_FREED || usage_counts_frees()); i++) {
        XArray *usage = usage_measure(counted[i]);

        write_measure(file, i, usage);
        VG_(deleteXA)(usage);
    }
    for (UInt kind = 0; kind <= LEAK_GARBAGE && findings->usage_by_kind[kind]; kind++)
        write_measure(file, PROFILE_FIRST_KIND + kind, findings->usage_by_kind[kind]);
}

/* Most of a heap stands still, so a snapshot lists only what differs from the one before. */
static void write_changes(OutputFile *file, XArray *usage, SizeT *bytes_before)
{
    SizeT *bytes = NEW_ZEROED(SizeT, all_contexts.count);

    for (Word i = 0; i < array_size(usage); i++)
        bytes[ARRAY_AT(Share, usage, i)->context] = ARRAY_AT(Share, usage, i)->bytes;
    for (ContextId context = 0; context < all_contexts.count; context++) {
        if (bytes[context] != bytes_before[context]) {
            file_printf(file, "now");
            write_context(file, context);
            file_printf(file, " %lu\n", bytes_before[context] = bytes[context]);
        }
    }
    VG_(free)(bytes);
    VG_(deleteXA)(usage);
}

static void write_timeline(OutputFile *file)
{
    static const HChar *const kinds[] = {PROFILE_SNAPSHOT_KINDS};
    XArray *snapshots = timeline_snapshots();
    SizeT *bytes_before = NEW_ZEROED(SizeT, all_contexts.count);

    for (Word i = 0; i < array_size(snapshots); i++) {
        const Snapshot *snapshot = ARRAY_AT(Snapshot, snapshots, i);

        file_printf(file, "snapshot %s %llu %llu %llu %llu\n", kinds[snapshot->kind],
                    snapshot->time, snapshot->totals.heap, snapshot->totals.extra,
                    snapshot->totals.stacks);
        if (snapshot->kind != SNAPSHOT_TOTALS)
            write_changes(file, snapshot_usage(snapshot), bytes_before);
    }
    VG_(free)(bytes_before);
    VG_(deleteXA)(snapshots);
}

static void write_link(OutputFile *file, const ChainLink *link)
{
    file_printf(file, " %llu %llu %lu", link->bytes, link->count, link->size);
    write_text(file, link->class);
    write_text(file, link->has_offset ? text_format("%lu", link->offset) : NULL);
    file_printf(file, " %d %d", link->is_held_inside, link->is_aside);
    for (Word i = 0; i < array_size(link->contexts); i++)
        write_context(file, *ARRAY_AT(ContextId, link->contexts, i));
    file_printf(file, "\n");
}

static void write_root(OutputFile *file, const ChainRoot *root)
{
    static const HChar *const kinds[] = {PROFILE_ROOT_KINDS};

    file_printf(file, "root %s %u", kinds[root->kind], root->thread);
    write_place(file, root->object, root->address);
    write_text(file, root->variable);
    write_text(file, root->call ? text_format("%u", root->call->id) : NULL);
    write_context(file, root->context);
    file_printf(file, "\n");
}

static void write_holdings(OutputFile *file, const Holdings *holdings)
{
    static const HChar *const kinds[] = {PROFILE_LEAK_KINDS};

    file_printf(file, "walk");
    write_text(file, holdings->moment);
    file_printf(file, " %llu\n", holdings->heap_bytes);
    for (Word i = 0; i < array_size(holdings->chains); i++) {
        const Chain *chain = ARRAY_AT(Chain, holdings->chains, i);

        file_printf(file, "chain %s", kinds[chain->kind]);
        write_link(file, &chain->held);
        if (chain->has_root)
            write_root(file, &chain->root);
        for (Word link = 0; link < array_size(chain->links); link++) {
            file_printf(file, "link");
            write_link(file, ARRAY_AT(ChainLink, chain->links, link));
        }
    }
}

void profile_file_write(OutputFile *file, const void *data)
{
    const WalkFindings *findings = data;

    write_run(file);
    write_objects(file);
    write_calls(file);
    write_contexts(file);
    write_measures(file, findings);
    write_timeline(file);
    if (findings->holdings.chains)
        write_holdings(file, &findings->holdings);
    file_printf(file, "end\n");
}
