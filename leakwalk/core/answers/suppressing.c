#include "core/answers/suppressing.h"

#include "core/answers/loss_stacks.h"
#include "core/answers/suppression_files.h"
#include "core/blame/symbols.h"

typedef struct {
    const char *symbol; /* NULL for an allocator that is not known, which any line fits. */
    const SourceFrame *source;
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

static void add_callers(Array *stack, ContextId site, unsigned frames, bool with_inlined,
                        SymbolFinder find_symbol)
{
    ContextId end = loss_stack_end(site, frames);

    for (ContextId at = site; at != end && !context_is_root(at); at = context_by_id(at)->parent) {
        const Call *call = context_call(at);
        const Array *place = symbols_of_place(call->object, call->address, false);

        for (size_t i = 0; call->address && i < array_size(place); i++) {
            const SourceFrame *frame = ARRAY_AT(SourceFrame, place, i);

            if (with_inlined || frame->kind == SOURCE_CALLER)
                array_add(stack, &(Frame){symbol_of(call, frame, find_symbol), frame});
        }
    }
}

static bool frame_fits(const Frame *frame, const FramePattern *wanted)
{
    const SourceFrame *source = frame->source;

    if (!frame->symbol)
        return true;
    if (wanted->test == FRAME_FUNCTION)
        return text_matches(frame->symbol, wanted->pattern);
    if (wanted->test == FRAME_OBJECT)
        return text_matches(source && source->object ? source->object->path : "???",
                            wanted->pattern);
    return source && text_matches(source->file ?: "???", wanted->pattern) &&
           (!wanted->line || wanted->line == source->line);
}

/* An entry need only fit the top of a stack. After a miss, the latest "..." takes one more frame.
 */
static bool stack_fits(const Array *stack, const Array *patterns)
{
    size_t next = 0;
    size_t after_dots = 0;
    size_t dots_end = 0;

    for (size_t frame = 0; next < array_size(patterns);) {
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

static bool any_fits(const Array *stack, LeakKind kind)
{
    for (size_t i = 0; i < array_size(all_suppressions); i++) {
        const Suppression *entry = ARRAY_AT(Suppression, all_suppressions, i);

        if (entry->kinds >> kind & 1 && stack_fits(stack, entry->frames))
            return true;
    }
    return false;
}

/* The native recorder sees operator new call malloc, where memcheck sees only the first. */
static bool starts_in_allocator(ContextId site)
{
    return all_suppressions && frame_has_role(view_frame(view_whole(site, 1)), ROLE_ALLOCATOR);
}

/* An entry may have been made where there was no debug info, and so no inlined frames. Each bit of
 * a spelling but the lowest puts one of the allocator's frames in. */
bool record_is_suppressed(const LossRecord *record, unsigned frames, SymbolFinder find_symbol)
{
    const char *allocators[MOST_ALLOCATOR_FRAMES + 1] = {allocator_of(record->context)};
    unsigned count = 1;

    while (allocators[0] && (allocators[count] = loss_stack_inner_allocator(allocators[count - 1])))
        count++;
    for (unsigned spelling = starts_in_allocator(record->context) ? 0 : 2;
         all_suppressions && spelling < 2U << count; spelling++) {
        Array *stack = NEW_ARRAY(Frame);

        for (unsigned i = count; i-- > 0;) {
            if (spelling >> (i + 1) & 1)
                array_add(stack, &(Frame){allocators[i], NULL});
        }
        add_callers(stack, record->context, frames, spelling & 1, find_symbol);

        bool fits = any_fits(stack, record->kind);
        array_delete(stack);
        if (fits)
            return true;
    }
    return false;
}
