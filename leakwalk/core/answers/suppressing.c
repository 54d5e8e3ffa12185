#include "core/answers/suppressing.h"

#include "core/answers/call_paths.h"
#include "core/answers/loss_stacks.h"
#include "core/answers/suppression_files.h"
#include "core/blame/labels.h"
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
static const char *symbol_of(const Call *call, const SourceFrame *frame, const CodeReader *code)
{
    if (frame->kind == SOURCE_CALLER && call->symbol)
        return call->symbol;

    const char *symbol = frame->kind == SOURCE_CALLER ? code->symbol_of(call) : NULL;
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
                        const CodeReader *code)
{
    for (ContextId at = first; at != end && !context_is_root(at); at = context_by_id(at)->parent) {
        const Call *call = context_call(at);
        const Array *place = symbols_of_caller(call);

        for (size_t i = 0; call->address && i < array_size(place); i++) {
            SourceFrame *source = ARRAY_AT(SourceFrame, place, i);

            if (with_inlined || source->kind == SOURCE_CALLER) {
                Frame frame = {.symbol = symbol_of(call, source, code), .source = source};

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

static bool applies(const Suppression *entry, SuppressionForm form, LeakKind kind)
{
    return entry->form == form && entry->kinds >> kind & 1;
}

static bool any_applies(SuppressionForm form, LeakKind kind)
{
    for (size_t i = 0; i < array_size(all_suppressions); i++) {
        if (applies(ARRAY_AT(Suppression, all_suppressions, i), form, kind))
            return true;
    }
    return false;
}

static bool any_name_fits(const Array *names, const Array *patterns)
{
    for (size_t i = 0; i < array_size(names); i++) {
        const char *name = *ARRAY_AT(const char *, names, i);

        if (name && text_matches(name, ARRAY_AT(FramePattern, patterns, 0)->pattern))
            return true;
    }
    return false;
}

/* Takes a stack as the form sees it, and deletes it. */
static bool any_fits(Array *stack, SuppressionForm form, LeakKind kind, unsigned frames)
{
    bool any = false;

    for (size_t i = 0; i < array_size(all_suppressions); i++) {
        Suppression *entry = ARRAY_AT(Suppression, all_suppressions, i);

        if (applies(entry, form, kind) && !(any && entry->is_used) &&
            (form == SUPPRESSION_FRAMES ? stack_fits(stack, entry->frames, frames)
             : form == SUPPRESSION_PATH ? call_path_fits(stack, entry->frames)
                                        : any_name_fits(stack, entry->frames)))
            any = entry->is_used = true;
    }
    array_delete(stack);
    return any;
}

/* An Array of const char *, of which some are NULL: all that LeakSanitizer's patterns can fit. */
static Array *names_in_stack(ContextId site)
{
    Array *names = NEW_ARRAY(const char *);

    array_add(names, &(const char *){platform_demangle(allocator_of(site) ?: "")});
    for (; !context_is_root(site); site = context_by_id(site)->parent) {
        for (SourceFrame *const *at = symbols_of_call(context_call(site)); *at; at++) {
            const SourceFrame *frame = *at;

            if (frame_has_origin(frame))
                array_add_many(names,
                               (const char *[]){frame->function,
                                                frame->object ? frame->object->path : NULL,
                                                frame->file ? label_path(frame) : NULL},
                               3);
        }
    }
    return names;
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
static bool any_spelling_fits(const LossRecord *record, unsigned frames, const CodeReader *code)
{
    const char *allocators[MOST_ALLOCATOR_FRAMES + 1] = {allocator_of(record->context)};
    unsigned count = 1;
    ContextId site = record->context;
    ContextId end = loss_stack_end(site, frames);
    bool fits = false;

    while (allocators[0] && (allocators[count] = loss_stack_inner_allocator(allocators[count - 1])))
        count++;
    for (unsigned spelling = is_in_allocator(site) ? 0 : 2; spelling < 2U << count; spelling++) {
        Array *stack = NEW_ARRAY(Frame);

        for (unsigned i = count; i-- > 0;) {
            if (spelling >> (i + 1) & 1)
                array_add(stack, &(Frame){.symbol = allocators[i]});
        }
        add_callers(stack, spelling < 2 ? outermost_allocator(site) : site, end, spelling & 1,
                    code);
        fits |= any_fits(stack, SUPPRESSION_FRAMES, record->kind, frames);
    }
    return fits;
}

bool record_is_suppressed(const LossRecord *record, unsigned frames, const CodeReader *code)
{
    LeakKind kind = record->kind;
    bool fits = any_applies(SUPPRESSION_FRAMES, kind) && any_spelling_fits(record, frames, code);

    if (any_applies(SUPPRESSION_PATH, kind))
        fits |= any_fits(call_path_of(record->context, code), SUPPRESSION_PATH, kind, frames);
    if (any_applies(SUPPRESSION_ANYWHERE, kind))
        fits |= any_fits(names_in_stack(record->context), SUPPRESSION_ANYWHERE, kind, frames);
    return fits;
}

const char *record_suppression(const LossRecord *record, unsigned frames, const CodeReader *code)
{
    Array *path = call_path_of(record->context, code);
    const char *entry = suppression_for_path(path, record->kind, MAX(frames, 2U) - 1);

    array_delete(path);
    return entry;
}

unsigned suppressions_compared_frames(unsigned usual, bool generates)
{
    enum { WHOLE_STACK = 500 };

    return suppressions_see_whole_stacks || generates ? WHOLE_STACK : usual;
}

void profile_suppress(Profile *profile, bool (*is_suppressed)(const LossRecord *record))
{
    const Array *lost = profile->measures[MEASURE_FIRST_KIND + LEAK_DEFINITE];

    for (size_t i = 0; i < array_size(lost); i++) {
        const Share *share = ARRAY_AT(Share, lost, i);

        if (is_suppressed(&(LossRecord){.kind = LEAK_DEFINITE, .context = share->context})) {
            profile->suppressed = profile->suppressed ?: NEW_ARRAY(Share);
            array_add(profile->suppressed, share);
        }
    }
}
