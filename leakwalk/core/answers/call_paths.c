#include "core/answers/call_paths.h"

#include "core/answers/tail_chains.h"
#include "core/base/text.h"
#include "core/blame/labels.h"
#include "core/blame/libraries.h"
#include "core/blame/names.h"
#include "core/blame/rules.h"
#include "core/blame/symbols.h"

enum { MOST_STEPS = 500 };

/* Which frames make steps. The next is tried if a stack has none of one kind. */
typedef enum { KEEP_OWN, KEEP_NAMED, KEEP_ALL } Keeping;

typedef struct {
    Array *steps;
    Keeping keeping;
    uint8_t gaps;              /* Since the latest step. */
    const CodeObject *library; /* The outermost installed one before the first step. */
    bool is_at_main;
} Builder;

static bool is_identifier(const char *text)
{
    return *text && !strpbrk(text, " (){}<>[]$#");
}

/* What is left of a qualified name without its last part. */
static const char *scope_of(const char *name)
{
    size_t length = strlen(name) - strlen(name_last_part(name));

    return text_intern_part(name, length ? length - strlen("::") : 0);
}

/* Generic arguments, or a hash. */
static bool is_rust_suffix(const char *part)
{
    enum { HASH_DIGITS = 16 };

    return *part == '<' || (*part == 'h' && strspn(part + 1, "0123456789abcdef") == HASH_DIGITS);
}

/* "f" or "Class::f". Compilers number lambdas and closures, and demanglers differ in how they spell
 * those, Rust's hashes and its generics. */
static const char *step_name(const char *function)
{
    const char *name = name_qualified(name_without_clone(function));

    name = text_intern_part(name, strcspn(name, "@"));
    while (*scope_of(name) && is_rust_suffix(name_last_part(name)))
        name = scope_of(name);

    const char *last = name_last_part(name);
    const char *scope = name_last_part(scope_of(name));

    if (*last == '{')
        return text_intern("{closure}");
    return text_escaped(is_identifier(scope) ? text_format("%s::%s", scope, last) : last, "");
}

/* A library's version is no part of its name. */
static const char *object_name(const CodeObject *object)
{
    const char *name = text_file_name(object->path);
    const char *ending = strstr(name, ".so");

    return text_escaped(ending ? text_intern_part(name, ending - name + strlen(".so")) : name, "");
}

/* Its frames vary with the debug packages at hand, so only the object's path can say. A Python
 * extension that is under test is installed too, but has its lines. */
static bool is_foreign(const SourceFrame *frame)
{
    if (frame->language)
        return frame_is_standard_library(frame) || frame_is_installed(frame);
    return !frame->object || frame_is_standard_library(&(SourceFrame){.object = frame->object}) ||
           (frame_is_installed(frame) &&
            !(frame->file && text_matches(frame->object->path, "*-packages/*")));
}

static bool is_kept(SourceFrame *frame, Keeping keeping)
{
    if (frame_has_role(frame, ROLE_ALLOCATOR | ROLE_BELOW_MAIN) || !frame_has_origin(frame))
        return false;
    if (keeping == KEEP_ALL)
        return frame->kind == SOURCE_CALLER;
    if (frame_has_role(frame, ROLE_LIBRARY))
        return false;
    if (keeping == KEEP_NAMED)
        return frame->function && frame->kind == SOURCE_CALLER;
    /* Only optimised code takes the inline functions of some headers. */
    return !is_foreign(frame) && (frame->function || frame->kind == SOURCE_CALLER) &&
           !text_starts_with(label_path(frame), "/usr/include/");
}

static void add_step(Builder *builder, const char *name, bool is_object)
{
    PathStep *last = array_last(builder->steps);

    if (!last || is_object || last->is_object || name_last_part(last->name) != name_last_part(name))
        array_add(builder->steps, &(PathStep){name, is_object, builder->gaps});
    builder->gaps = 0;
}

static void add_frame(Builder *builder, SourceFrame *frame)
{
    if (!is_kept(frame, builder->keeping)) {
        if (frame->object && is_foreign(frame) &&
            !frame_has_role(frame, ROLE_LIBRARY | ROLE_ALLOCATOR))
            builder->library = frame->object;
        return;
    }
    if (builder->library && builder->keeping == KEEP_OWN && !array_size(builder->steps))
        array_add(builder->steps, &(PathStep){object_name(builder->library), true, 0});
    if (frame->function)
        add_step(builder, step_name(frame->function), false);
    else
        add_step(builder, label_address(frame->object, frame->address), true);
    builder->is_at_main = frame_has_role(frame, ROLE_MAIN);
}

static void add_frames(Builder *builder, const Array *frames)
{
    for (size_t i = 0; i < array_size(frames); i++)
        add_frame(builder, ARRAY_AT(SourceFrame, frames, i));
}

static void add_place(Builder *builder, const CodeObject *object, Addr address)
{
    add_frames(builder, symbols_of_place(object, address, false));
}

static bool caller_is_foreign(const Call *call)
{
    return is_foreign(array_last(symbols_of_caller(call)));
}

/* A standard library's templates are compiled into the program, and can have its code inlined. */
static bool place_has_own_code(const CodeObject *object, Addr address)
{
    const Array *frames = symbols_of_place(object, address, false);

    for (size_t i = 0; i < array_size(frames); i++) {
        if (is_kept(ARRAY_AT(SourceFrame, frames, i), KEEP_OWN))
            return true;
    }
    return false;
}

/* The program's own functions that left by tail calls. `inner` is NULL if it is foreign. */
static void add_tail_callers(Builder *builder, const CodeReader *code, const Call *call,
                             const Call *inner)
{
    bool has_left = call->key.flags & CALL_LEFT;

    if (!(has_left ? place_has_own_code(call->target_object, call->key.target)
                   : place_has_own_code(call->object, call->address)) &&
        !(inner && place_has_own_code(inner->object, inner->address)))
        return;

    Array *callers = NEW_ARRAY(TailCaller);
    ChainEnd end = tail_chain_find(code, call, inner, callers);

    builder->gaps |= end == CHAIN_LACKS_CALLEE  ? GAP_CALLEE
                     : end == CHAIN_LACKS_JUMPS ? GAP_JUMPS
                                                : 0;
    for (size_t i = array_size(callers); i-- > 0;) {
        const TailCaller *caller = ARRAY_AT(TailCaller, callers, i);

        if (end == CHAIN_WHOLE)
            add_place(builder, caller->object, caller->address);
        else
            add_frame(builder,
                      array_last(symbols_of_place(caller->object, caller->address, false)));
    }
    array_delete(callers);
    if (has_left)
        add_place(builder, call->target_object, call->key.target);
}

static Builder build(ContextId site, const CodeReader *code, Keeping keeping)
{
    Builder builder = {NEW_ARRAY(PathStep), .keeping = keeping};
    const Call *inner = NULL;
    ContextId at = site;

    for (; !context_is_root(at) && array_size(builder.steps) < MOST_STEPS;
         at = context_by_id(at)->parent) {
        const Call *call = context_call(at);

        if (builder.is_at_main && caller_is_foreign(call))
            break;
        if (keeping == KEEP_OWN)
            add_tail_callers(&builder, code, call, inner);
        if (call->key.flags & CALL_SIGNAL) /* What it interrupted is a matter of chance. */
            break;
        if (call->address)
            add_frames(&builder, symbols_of_caller(call));
        inner = call->named || caller_is_foreign(call) ? NULL : call;
    }
    if (at == CONTEXT_CUT)
        builder.gaps |= GAP_CALLEE;
    return builder;
}

Array *call_path_of(ContextId site, const CodeReader *code)
{
    for (Keeping keeping = KEEP_OWN;; keeping++) {
        Builder builder = build(site, code, keeping);

        if (array_size(builder.steps) || keeping == KEEP_ALL) {
            if (!array_size(builder.steps))
                add_step(&builder, text_intern("???"), true);
            array_add(builder.steps, &(PathStep){.gaps = builder.is_at_main ? 0 : builder.gaps});
            return builder.steps;
        }
        array_delete(builder.steps);
    }
}

/* Debug info does not say which class an inlined function is in. */
static bool steps_agree(const PathStep *step, const PathStep *wanted)
{
    if (!step->name || !wanted->name || step->is_object != wanted->is_object)
        return step->name == wanted->name;
    if (text_matches(step->name, wanted->name))
        return true;
    return !step->is_object && !(strstr(step->name, "::") && strstr(wanted->name, "::")) &&
           name_last_part(step->name) == name_last_part(wanted->name);
}

typedef struct {
    const PathStep *sides[2]; /* The path's and the entry's. */
    size_t counts[2];
    bool *is_reached; /* By the next step of each. */
} Alignment;

static bool *cell(const Alignment *alignment, const size_t at[2])
{
    return &alignment->is_reached[at[0] * (alignment->counts[1] + 1) + at[1]];
}

/* Pairs the next step of `side` with each of the other's that its gap can reach. */
static void advance(const Alignment *alignment, const size_t from[2], unsigned side)
{
    unsigned gaps = alignment->sides[side][from[side]].gaps;
    size_t at[2] = {from[0], from[1]};

    for (; at[!side] < alignment->counts[!side]; at[!side]++) {
        const PathStep *step = &alignment->sides[0][at[0]];

        gaps &= ~alignment->sides[!side][at[!side]].gaps;
        if (at[!side] > from[!side] && !gaps)
            return;
        /* Paths with no step in common are not alike, whatever their gaps. */
        if (steps_agree(step, &alignment->sides[1][at[1]]) && (step->name || from[0]))
            *cell(alignment, (size_t[]){at[0] + 1, at[1] + 1}) = true;
    }
}

bool call_path_fits(const Array *path, const Array *entry)
{
    Alignment alignment = {{path->elements, entry->elements},
                           {path->count, entry->count},
                           NEW_ZEROED(bool, (path->count + 1) * (entry->count + 1))};
    size_t at[2];

    alignment.is_reached[0] = true;
    for (at[0] = 0; at[0] < path->count; at[0]++) {
        for (at[1] = 0; at[1] < entry->count; at[1]++) {
            if (*cell(&alignment, at)) {
                advance(&alignment, at, 0);
                advance(&alignment, at, 1);
            }
        }
    }
    bool fits = *cell(&alignment, alignment.counts);

    platform_release(alignment.is_reached);
    return fits;
}
