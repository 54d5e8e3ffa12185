#include "output/leak_errors.h"

#include "blame/labels.h"
#include "output/listing.h"
#include "stacks/functions.h"

enum { SUPPRESSES_LEAKS, SUPPRESSES_OTHER };

const HChar *const leak_kind_words[LEAK_KINDS] = {"still reachable", "possibly lost",
                                                  "indirectly lost", "definitely lost"};

void leak_errors_pose_as_memcheck(Bool posing)
{
    VG_(details_name)(posing ? "Memcheck" : "Leakwalk");
}

View leak_errors_view(ContextId context)
{
    View view = view_for_files(context);

    view.addresses_left = MAX(VG_(clo_backtrace_size) - 1, 1); /* The allocator is one. */
    return view;
}

static View shown_stack(SiteId site)
{
    return leak_errors_view(site_by_id(site)->context);
}

/* The first context beyond what a record shows. Suppressions may name the frame below main. */
static ContextId end_of_stack(SiteId site)
{
    View last = shown_stack(site);

    for (View view = last; view_frame(view); view = view_outer(view))
        last = view;
    Bool goes_on = frame_has_role(view_frame(last), ROLE_MAIN) && !context_is_root(last.next);
    return goes_on ? context_by_id(last.next)->parent : last.next;
}

/* The core names addresses as they are now, which unloaded code must not be. */
static ExeContext *stack_under(Addr inner_allocator, Addr allocator, SiteId site)
{
    static Addr addresses[500];
    ContextId end = end_of_stack(site);
    UInt count = 0;

    addresses[0] = 0;
    if (inner_allocator)
        addresses[count++] = inner_allocator;
    if (allocator)
        addresses[count++] = allocator;
    for (ContextId context = site_by_id(site)->context;
         context != end && !context_is_root(context) && count < COUNT_OF(addresses);
         context = context_by_id(context)->parent) {
        const Call *call = context_call(context);

        if (call->address)
            addresses[count++] = call->object && call->object->unloaded ? 0 : call->address;
    }
    /* With wrappers' frames it can be longer than --num-callers, which the core asserts against. */
    Int shown = VG_(clo_backtrace_size);
    VG_(clo_backtrace_size) = COUNT_OF(addresses);
    ExeContext *stack = VG_(make_ExeContext_from_StackTrace)(addresses, MAX(count, 1));
    VG_(clo_backtrace_size) = shown;
    return stack;
}

ExeContext *leak_errors_stack(SiteId site)
{
    return stack_under(0, site_allocator(site_by_id(site)), site);
}

/* Under memcheck one replacement can call another, and users' suppressions then name both. */
static Addr inner_allocator_of(SiteId site)
{
    static const HChar *const aligned[] = {"*_posix_memalign", "*_aligned_alloc", "*_valloc", NULL};
    Addr allocator = site_allocator(site_by_id(site));
    const CodeObject *object = object_at(allocator);
    const HChar *name = object && object->is_replacement ? function_at(allocator).name : NULL;

    if (name && text_matches(name, "*_realloc"))
        return symbol_named(object->debug_info, "*Za_malloc").entry;
    return name && text_matches_any(name, aligned)
               ? symbol_named(object->debug_info, "*Za_memalign").entry
               : 0;
}

static Bool is_suppressed_as(ExeContext *stack, LossReport *report)
{
    return VG_(unique_error)(1, 0, 0, NULL, report, stack, False, False, False);
}

Bool leak_errors_report(LossReport report, Bool print, Bool count_as_error)
{
    SiteId site = report.record->site;
    Addr inner = inner_allocator_of(site);
    ExeContext *stack = leak_errors_stack(site);

    /* The outer one may have left by a tail call. */
    for (Int both = 0; inner && both < 2; both++) {
        ExeContext *memchecks =
            stack_under(inner, both ? site_allocator(site_by_id(site)) : 0, site);

        if (is_suppressed_as(memchecks, &report))
            stack = memchecks;
    }
    leak_errors_pose_as_memcheck(True); /* So that a generated suppression can be loaded again. */
    Bool is_suppressed =
        VG_(unique_error)(1, 0, 0, NULL, &report, stack, print, False, count_as_error);
    leak_errors_pose_as_memcheck(False);
    return is_suppressed;
}

const HChar *loss_change(Long now, Long before, Bool with_changes)
{
    return with_changes ? text_format(" (%s%'lld)", now < before ? "" : "+", now - before) : "";
}

/* In memcheck's words, which scripts and editors look for. */
static const HChar *headline(const LossReport *report)
{
    Loss now = report->record->now;
    Loss before = report->record->before;
    Bool changes = report->with_changes;
    const HChar *parts = "";

    if (now.indirect_bytes)
        parts = text_format(" (%'lld%s direct, %'lld%s indirect)", now.bytes,
                            loss_change(now.bytes, before.bytes, changes), now.indirect_bytes,
                            loss_change(now.indirect_bytes, before.indirect_bytes, changes));
    return text_format(
        "%'lld%s%s bytes in %'lld%s blocks are %s in loss record %'u of %'u",
        now.bytes + now.indirect_bytes,
        loss_change(now.bytes + now.indirect_bytes, before.bytes + before.indirect_bytes, changes),
        parts, now.blocks, loss_change(now.blocks, before.blocks, changes),
        leak_kind_words[report->record->kind], report->number, report->total);
}

static void print_element(const HChar *tag, const HChar *text)
{
    if (text)
        VG_(printf_xml)("      <%s>%pS</%s>\n", tag, text_as_ascii(text), tag);
}

static void print_xml(const LossReport *report)
{
    static const HChar *const kinds[] = {"StillReachable", "PossiblyLost", "IndirectlyLost",
                                         "DefinitelyLost"};
    Loss loss = report->record->now;

    VG_(printf_xml)("  <kind>Leak_%s</kind>\n  <xwhat>\n    <text>%s</text>\n"
                    "    <leakedbytes>%lld</leakedbytes>\n    <leakedblocks>%lld</leakedblocks>\n"
                    "  </xwhat>\n  <stack>\n",
                    kinds[report->record->kind], headline(report), loss.bytes + loss.indirect_bytes,
                    loss.blocks);
    for (View view = shown_stack(report->record->site); view_frame(view); view = view_outer(view)) {
        SourceFrame *frame = view_frame(view);

        VG_(printf_xml)("    <frame>\n      <ip>0x%lX</ip>\n", frame->address);
        print_element("obj", frame->object ? frame->object->path : NULL);
        print_element("fn", label_function(frame));
        print_element("dir", frame->directory);
        print_element("file", frame->file);
        print_element("line", frame->file ? text_format("%u", frame->line) : NULL);
        VG_(printf_xml)("    </frame>\n");
    }
    VG_(printf_xml)("  </stack>\n");
}

static void print_error(const Error *error)
{
    const LossReport *report = VG_(get_error_extra)(error);

    if (VG_(clo_xml)) {
        print_xml(report);
    } else {
        VG_(umsg)("%s\n", headline(report));
        list_stack(VG_(umsg), shown_stack(report->record->site));
    }
}

static LeakKind kind_of(const Error *error)
{
    return ((const LossReport *)VG_(get_error_extra)(error))->record->kind;
}

/* A file is refused whole if one kind in it is not known, and all but Leak mean nothing here. */
static Bool recognise_suppression(const HChar *name, Supp *suppression)
{
    static const HChar *const others[] = {
        "Addr*", "Value*",    "Cond",     "Param",   "User",       "CoreMem",
        "Jump",  "Free",      "Overlap",  "Mempool", "FishyValue", "ReallocZero",
        "Bad*",  "*Mismatch", "SizeZero", "Unsafe*", NULL};
    Bool is_leak = VG_(strcmp)(name, "Leak") == 0;

    VG_(set_supp_kind)(suppression, is_leak ? SUPPRESSES_LEAKS : SUPPRESSES_OTHER);
    return is_leak || text_matches_any(name, others);
}

/* The core takes back a line that turns out to be a frame. */
static Bool read_suppression(Int file, HChar **line, SizeT *capacity, Int *number,
                             Supp *suppression)
{
    static const HChar key[] = "match-leak-kinds:";
    UInt kinds = ~0U;

    if (!VG_(get_line)(file, line, capacity, number) && text_starts_with(*line, key) &&
        !VG_(parse_enum_set)(LEAK_KIND_NAMES, True, text_trim(*line + sizeof key - 1), &kinds))
        return False;
    VG_(set_supp_extra)(suppression, (void *)(UWord)kinds);
    return True;
}

static Bool matches_suppression(const Error *error, const Supp *suppression)
{
    return VG_(get_supp_kind)(suppression) == SUPPRESSES_LEAKS &&
           ((UWord)VG_(get_supp_extra)(suppression) >> kind_of(error) & 1);
}

static const HChar *error_name(const Error *error)
{
    (void)error;
    return "Leak";
}

static SizeT describe_suppression(const Error *error, HChar *buffer, Int size)
{
    static const HChar *const names[] = {"reachable", "possible", "indirect", "definite"};

    return VG_(snprintf)(buffer, size, "match-leak-kinds: %s", names[kind_of(error)]);
}

/* The core wants these too, though a unique error has no use for them. */

static Bool never_equal(VgRes resolution, const Error *first, const Error *second)
{
    (void)resolution, (void)first, (void)second;
    return False;
}

static void before_printing(const Error *error)
{
    (void)error;
}

static UInt nothing_to_copy(const Error *error)
{
    (void)error;
    return 0;
}

static SizeT describe_use(const Supp *suppression, HChar *buffer, Int size)
{
    (void)suppression, (void)size;
    *buffer = '\0';
    return 0;
}

static void note_use(const Error *error, const Supp *suppression)
{
    (void)error, (void)suppression;
}

void leak_errors_register(void)
{
    VG_(needs_tool_errors)(never_equal, before_printing, print_error, False, nothing_to_copy,
                           recognise_suppression, read_suppression, matches_suppression, error_name,
                           describe_suppression, describe_use, note_use);
    VG_(needs_xml_output)();
}
