#include "core/answers/suppressing.h"

#include "core/answers/loss_stacks.h"
#include "core/answers/suppression_files.h"
#include "core/blame/symbols.h"

typedef struct {
    const char *symbol; /* NULL for an allocator that is not known, which any line fits. */
    SourceFrame *source;
    const char *aliases[4]; /* What memcheck may have called it instead. They end with NULL. */
} Frame;

const char *allocator_of(ContextId site)
{
    return context_is_root(site) ? NULL : context_call(site)->allocator;
}

/* Valgrind has the symbol of a function, but only the plain name of an inlined one. */
static const char *symbol_of(const Call *call, const SourceFrame *frame, SymbolFinder find_symbol)
{
    if (frame->kind == SOURCE_CALLER && call->symbol)
        return call->symbol;

    const char *symbol = frame->kind == SOURCE_CALLER ? find_symbol(call) : NULL;
    return symbol && platform_demangle(symbol) != symbol ? symbol : frame->function ?: "???";
}

static bool is_in_c_library(const SourceFrame *source)
{
    return source->object &&
           text_matches_any(text_file_name(source->object->path),
                            (const char *[]){"libc.so*", "libc-*", "libpthread*", NULL});
}

static bool is_outermost(ContextId context)
{
    return !context_is_root(context) && context_is_root(context_by_id(context)->parent);
}

static void add_aliases(Frame *frame, ContextId context)
{
    static const char *const thread_entries[] = {"*clone", "*clone3", "thread_start", NULL};
    bool is_nameless = !frame->source->function && is_in_c_library(frame->source);
    const char **aliases = frame->aliases;

    if (text_starts_with(frame->symbol, "_Znw")) {
        /* libstdc++'s new[] jumps to new, so an inferred stack cannot tell the two apart. */
        aliases[0] = text_format("_Zna%s", frame->symbol + strlen("_Znw"));
    } else if (is_outermost(context) &&
               (is_nameless || text_matches_any(frame->symbol, thread_entries))) {
        /* It varies with glibc, the target, and which system call Valgrind lets glibc use. */
        aliases[0] = "clone";
        aliases[1] = "clone3";
        aliases[2] = "thread_start";
    } else if (is_nameless && is_outermost(context_by_id(context)->parent)) {
        aliases[0] = "start_thread"; /* A stripped glibc has no symbol for it. */
    } else if (frame_has_role(frame->source, ROLE_BELOW_MAIN)) {
        aliases[0] = "(below main)";
    }
}

static void add_callers(Array *stack, ContextId first, ContextId end, bool with_inlined,
                        SymbolFinder find_symbol)
{
    for (ContextId at = first; at != end && !context_is_root(at); at = context_by_id(at)->parent) {
        const Call *call = context_call(at);
        const Array *place = symbols_of_place(call->object, call->address, false);

        for (size_t i = 0; call->address && i < array_size(place); i++) {
            SourceFrame *source = ARRAY_AT(SourceFrame, place, i);

            if (with_inlined || source->kind == SOURCE_CALLER) {
                Frame frame = {.symbol = symbol_of(call, source, find_symbol), .source = source};

                add_aliases(&frame, at);
                array_add(stack, &frame);
            }
        }
    }
}

static bool is_named(const Frame *frame, const char *pattern)
{
    for (const char *const *alias = frame->aliases; *alias; alias++) {
        if (text_matches(*alias, pattern))
            return true;
    }
    return text_matches(frame->symbol, pattern);
}

static bool frame_fits(const Frame *frame, const FramePattern *wanted)
{
    const SourceFrame *source = frame->source;

    if (!frame->symbol)
        return true;
    if (wanted->test == FRAME_FUNCTION)
        return is_named(frame, wanted->pattern);
    if (wanted->test == FRAME_OBJECT)
        return text_matches(source && source->object ? source->object->path : "???",
                            wanted->pattern);
    return source && text_matches(source->file ?: "???", wanted->pattern) &&
           (!wanted->line || wanted->line == source->line);
}

/* An entry need only fit the top of a stack, and Valgrind ignores its lines beyond `frames`. After
 * a miss, the latest "..." takes one more frame. */
static bool stack_fits(const Array *stack, const Array *patterns, unsigned frames)
{
    size_t next = 0;
    size_t after_dots = 0;
    size_t dots_end = 0;

    for (size_t frame = 0; next < MIN(array_size(patterns), MAX(frames, 2U));) {
        const FramePattern *pattern = ARRAY_AT(FramePattern, patterns, next);

        if (pattern->test == FRAME_ANY_NUMBER) {
            after_dots = ++next;
            dots_end = frame;
        } else if (frame < array_size(stack) && frame_fits(array_at(stack, frame), pattern)) {
            next++;
            frame++;
        } else if (after_dots && dots_end < array_size(stack)) {
            next = after_dots;
            frame = ++dots_end;
        } else {
            return false;
        }
    }
    return true;
}

static bool any_fits(const Array *stack, LeakKind kind, unsigned frames)
{
    for (size_t i = 0; i < array_size(all_suppressions); i++) {
        const Suppression *entry = ARRAY_AT(Suppression, all_suppressions, i);

        if (entry->kinds >> kind & 1 && stack_fits(stack, entry->frames, frames))
            return true;
    }
    return false;
}

static bool is_in_allocator(ContextId context)
{
    return frame_has_role(view_frame(view_whole(context, 1)), ROLE_ALLOCATOR);
}

/* The native recorder sees a nothrow new call new, and that call malloc. Memcheck sees only the
 * function that the program called. */
static ContextId outermost_allocator(ContextId site)
{
    while (!context_is_root(site) && is_in_allocator(context_by_id(site)->parent))
        site = context_by_id(site)->parent;
    return site;
}

/* An entry may have been made where there was no debug info, and so no inlined frames. Each bit of
 * a spelling but the lowest puts one of the allocator's frames in. */
bool record_is_suppressed(const LossRecord *record, unsigned frames, SymbolFinder find_symbol)
{
    const char *allocators[MOST_ALLOCATOR_FRAMES + 1] = {allocator_of(record->context)};
    unsigned count = 1;

    if (!all_suppressions)
        return false;
    ContextId site = record->context;
    ContextId end = loss_stack_end(site, frames);
    while (allocators[0] && (allocators[count] = loss_stack_inner_allocator(allocators[count - 1])))
        count++;
    for (unsigned spelling = is_in_allocator(site) ? 0 : 2; spelling < 2U << count; spelling++) {
        Array *stack = NEW_ARRAY(Frame);

        for (unsigned i = count; i-- > 0;) {
            if (spelling >> (i + 1) & 1)
                array_add(stack, &(Frame){.symbol = allocators[i]});
        }
        add_callers(stack, spelling < 2 ? outermost_allocator(site) : site, end, spelling & 1,
                    find_symbol);

        bool fits = any_fits(stack, record->kind, frames);
        array_delete(stack);
        if (fits)
            return true;
    }
    return false;
}
