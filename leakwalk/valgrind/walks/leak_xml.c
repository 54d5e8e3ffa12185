#include "valgrind/walks/leak_xml.h"

#include "core/answers/clues.h"
#include "core/answers/evidence.h"
#include "core/base/text.h"
#include "core/blame/labels.h"
#include "core/graph/inlining.h"
#include "record/heap/heap.h"
#include "valgrind/options/options.h"
#include "valgrind/platform/outputs.h"
#include "valgrind/walks/memcheck_stacks.h"

static void print_element(const HChar *tag, const HChar *text)
{
    if (text)
        VG_(printf_xml)("      <%s>%pS</%s>\n", tag, text_as_ascii(text), tag);
}

static void print_frame(SourceFrame *frame)
{
    VG_(printf_xml)("    <frame>\n      <ip>0x%lX</ip>\n", frame->address);
    print_element("obj", frame->object ? frame->object->path : NULL);
    print_element("fn", label_function(frame));
    print_element("dir", frame->directory);
    print_element("file", frame->file);
    print_element("line", frame->file ? text_format("%u", frame->line) : NULL);
    VG_(printf_xml)("    </frame>\n");
}

static void print_allocator(ContextId site)
{
    MemcheckStack stack = memcheck_stack_of(site);
    Addr address = stack.allocators[0];
    const HChar *name;

    if (!address)
        return;
    VG_(printf_xml)("    <frame>\n      <ip>0x%lX</ip>\n", address);
    if (VG_(get_objname)(stack.epoch, address, &name))
        print_element("obj", name);
    if (VG_(get_fnname)(stack.epoch, address, &name))
        print_element("fn", name);
    VG_(printf_xml)("    </frame>\n");
}

static void print_frames(View view)
{
    for (; view_frame(view); view = view_outer(view))
        print_frame(view_frame(view));
    VG_(printf_xml)("  </stack>\n");
}

/* In the form in which memcheck says where a block was freed, so that its readers show clues too.
 */
static void print_clue(const Clue *clue)
{
    Buffer text = buffer_start();

    clue_print(&text.out, clue);
    VG_(printf_xml)("  <auxwhat>%pS</auxwhat>\n", text_as_ascii(buffer_text(&text)));
    buffer_destroy(&text);
    if (clue->context) {
        VG_(printf_xml)("  <stack>\n");
        print_frames(view_to_depth(clue_view(clue), VG_(clo_backtrace_size)));
    }
    EvidenceText evidence = evidence_text(clue);
    for (unsigned i = 0; i < evidence.count; i++)
        VG_(printf_xml)("  <auxwhat>%pS</auxwhat>\n", text_as_ascii(evidence.lines[i]));
}

void leak_xml_print_record(const LossReport *report)
{
    const LossRecord *record = report->record;

    VG_(printf_xml)("  <kind>%s</kind>\n  <xwhat>\n    <text>", leak_kinds[record->kind].xml);
    loss_print_headline(&xml_output, report);
    VG_(printf_xml)("</text>\n    <leakedbytes>%lld</leakedbytes>\n"
                    "    <leakedblocks>%lld</leakedblocks>\n  </xwhat>\n  <stack>\n",
                    record->now.bytes + record->now.indirect_bytes, record->now.blocks);
    print_allocator(record->context);
    print_frames(loss_stack_view(record->context, VG_(clo_backtrace_size)));
    for (size_t i = 0; i < clues_shown(record->clues); i++)
        print_clue(ARRAY_AT(Clue, record->clues, i));
}

static void print_total(const HChar *tag, Loss total)
{
    VG_(printf_xml)("  <%s>\n    <bytes>%lld</bytes>\n    <blocks>%lld</blocks>\n  </%s>\n", tag,
                    total.bytes, total.blocks, tag);
}

static void print_heap_summary(void)
{
    Loss live = {0};
    Loss ever = {0};

    for (SiteId id = 1; id < heap_ledger.sites.records.count; id++) {
        const Site *site = site_by_id(id);

        live.bytes += (Long)site->live_bytes;
        live.blocks += site->live_blocks;
        ever.bytes += (Long)site->total_bytes;
        ever.blocks += (Long)site->total_blocks;
    }
    VG_(printf_xml)("<heap_summary>\n");
    print_total("memory_in_use_at_exit", live);
    VG_(printf_xml)("  <total_heap_usage>\n    <allocs>%lld</allocs>\n    <frees>%lld</frees>\n"
                    "    <bytes_allocated>%lld</bytes_allocated>\n  </total_heap_usage>\n"
                    "</heap_summary>\n\n",
                    ever.blocks, ever.blocks - live.blocks, ever.bytes);
}

static Bool has_summaries(void)
{
    return XML_HAS_SUMMARIES && VG_(clo_xml) &&VG_(clo_verbosity) > 0;
}

void leak_xml_start_check(const LossBook *book)
{
    Bool any_is_live = False;

    if (!has_summaries())
        return;
    if (program_has_ended() && options.heap)
        print_heap_summary();
    for (UInt i = 0; i < book->records.count; i++)
        any_is_live |= HASH_AT(LossRecord, book->records, i)->now.blocks > 0;
    VG_(printf_xml)("<all_heap_blocks_freed>%s</all_heap_blocks_freed>\n\n",
                    any_is_live ? "false" : "true");
}

void leak_xml_end_check(const LossBook *book)
{
    static const HChar *const tags[MEMCHECK_KINDS] = {[LEAK_REACHABLE] = "still_reachable",
                                                      [LEAK_POSSIBLE] = "possibly_lost",
                                                      [LEAK_INDIRECT] = "indirectly_lost",
                                                      [LEAK_DEFINITE] = "definitely_lost"};

    if (!has_summaries())
        return;
    VG_(printf_xml)("<leak_summary>\n");
    for (UInt kind = MEMCHECK_KINDS; kind-- > 0;)
        print_total(tags[kind], book->totals[kind]);
    print_total("suppressed", book->suppressed);
    VG_(printf_xml)("</leak_summary>\n\n");
}
