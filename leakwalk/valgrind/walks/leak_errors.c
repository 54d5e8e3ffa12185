#include "valgrind/walks/leak_errors.h"

#include "core/answers/listing.h"
#include "core/blame/labels.h"
#include "record/heap/heap.h"
#include "valgrind/code/functions.h"
#include "valgrind/code/loaded.h"
#include "valgrind/platform/outputs.h"
#include "valgrind/saving/writers.h"

enum { SUPPRESSES_LEAKS, SUPPRESSES_OTHER };

void leak_errors_pose_as_memcheck(Bool posing)
{
    VG_(details_name)(posing ? "Memcheck" : "Leakwalk");
}

static UInt shown_depth(void)
{
    return MAX(VG_(clo_backtrace_size) - 1, 1); /* The allocator is one. */
}

static View shown_stack(ContextId site)
{
    return view_to_depth(view_for_files(site), shown_depth());
}

const HChar *leak_errors_write_tree(const HChar *path, Arena *arena)
{
    Xtree xtree = loss_tree(&loss_book, arena);

    xtree.depth = shown_depth();
    return write_tree(path, &xtree);
}

/* The first context beyond what a record shows. Suppressions may name the frame below main. */
static ContextId end_of_stack(ContextId site)
{
    View last = shown_stack(site);

    for (View view = last; view_frame(view); view = view_outer(view))
        last = view;
    Bool goes_on = frame_has_role(view_frame(last), ROLE_MAIN) && !context_is_root(last.next);
    return goes_on ? context_by_id(last.next)->parent : last.next;
}

/* The core names addresses as they are now, which unloaded code must not be. */
static ExeContext *stack_under(Addr inner_allocator, Addr allocator, ContextId site)
{
    static Addr addresses[500];
    ContextId end = end_of_stack(site);
    UInt count = 0;

    addresses[0] = 0;
    if (inner_allocator)
        addresses[count++] = inner_allocator;
    if (allocator)
        addresses[count++] = allocator;
    for (ContextId context = site;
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

/* The stack that memcheck would have, and that suppressions are matched against. */
static ExeContext *memcheck_stack(ContextId site)
{
    return stack_under(0, heap_allocator_of(site), site);
}

/* Under memcheck one replacement can call another, and users' suppressions then name both. */
static Addr inner_allocator_of(ContextId site)
{
    static const HChar *const aligned[] = {"*_posix_memalign", "*_aligned_alloc", "*_valloc", NULL};
    Addr allocator = heap_allocator_of(site);
    const CodeObject *object = object_at(allocator);
    const HChar *name = object && object->is_replacement ? function_at(allocator).name : NULL;

    if (name && text_matches(name, "*_realloc"))
        return symbol_named(code_of(object)->debug_info, "*Za_malloc").entry;
    return name && text_matches_any(name, aligned)
               ? symbol_named(code_of(object)->debug_info, "*Za_memalign").entry
               : 0;
}

static Bool is_suppressed_as(ExeContext *stack, LossReport *report)
{
    return VG_(unique_error)(1, 0, 0, NULL, report, stack, False, False, False);
}

static bool report_loss(const LossReport *given, bool prints, bool is_error)
{
    LossReport report = *given;
    ContextId site = report.record->context;
    Addr inner = inner_allocator_of(site);
    ExeContext *stack = memcheck_stack(site);

    /* The outer one may have left by a tail call. */
    for (Int both = 0; inner && both < 2; both++) {
        ExeContext *memchecks = stack_under(inner, both ? heap_allocator_of(site) : 0, site);

        if (is_suppressed_as(memchecks, &report))
            stack = memchecks;
    }
    leak_errors_pose_as_memcheck(True); /* So that a generated suppression can be loaded again. */
    Bool is_suppressed = VG_(unique_error)(1, 0, 0, NULL, &report, stack, prints, False, is_error);
    leak_errors_pose_as_memcheck(False);
    return is_suppressed;
}

/* A stack's number is a multiple of four. */
static uintptr_t number_of_stack(ContextId site)
{
    return VG_(get_ECU_from_ExeContext)(memcheck_stack(site)) / 4;
}

LossBook loss_book = {.number_of_stack = number_of_stack, .report = report_loss};

static void print_element(const HChar *tag, const HChar *text)
{
    if (text)
        VG_(printf_xml)("      <%s>%pS</%s>\n", tag, text_as_ascii(text), tag);
}

static void print_xml(const LossReport *report)
{
    Loss loss = report->record->now;

    VG_(printf_xml)("  <kind>%s</kind>\n  <xwhat>\n    <text>",
                    leak_kinds[report->record->kind].xml);
    loss_print_headline(&xml_output, report);
    VG_(printf_xml)("</text>\n    <leakedbytes>%lld</leakedbytes>\n"
                    "    <leakedblocks>%lld</leakedblocks>\n  </xwhat>\n  <stack>\n",
                    loss.bytes + loss.indirect_bytes, loss.blocks);
    for (View view = shown_stack(report->record->context); view_frame(view);
         view = view_outer(view)) {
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
        loss_print_headline(platform_log(), report);
        VG_(umsg)("\n");
        list_stack(platform_log(), shown_stack(report->record->context));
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
        !text_to_set(text_trim(*line + sizeof key - 1), leak_kind_list(), &kinds))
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
    return VG_(snprintf)(buffer, size, "match-leak-kinds: %s", leak_kinds[kind_of(error)].name);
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
