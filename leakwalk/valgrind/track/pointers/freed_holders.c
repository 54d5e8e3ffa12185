#include "valgrind/track/pointers/freed_holders.h"

#include "record/track/pointers/free_wrappers.h"
#include "valgrind/code/functions.h"
#include "valgrind/track/release_names.h"
#include "valgrind/track/scope.h"
#include "valgrind/track/teardown.h"
#include "valgrind/track/tracker.h"

/* A *level* is one function that led to the free. A frame that has made tail calls has several. */
enum { MOST_LEVELS = 4, KEPT = 1 << 16 };

typedef struct {
    uint32_t number;
    ULong branches[MOST_LEVELS + 2]; /* Innermost first. A frame can add three. */
} LevelPaths;

typedef struct {
    LevelPaths paths;
    HolderBytes bytes;
} Kept;

static Kept *kept;

uint32_t freed_holders_note_paths(const Frame *top, PointerEvent event, const Block *holder)
{
    /* Paths that differ only in earlier branches are mostly those of a loop's earlier rounds. */
    enum { LAST_BRANCHES = 0xffffff };
    LevelPaths paths = {0};
    ULong hash = trace_hash(event, holder->owner.site);
    UInt count = 0;

    for (const Frame *frame = top; count < MOST_LEVELS && !frame_is_sentinel(frame); frame--) {
        if (later_tail_call(frame))
            paths.branches[count++] = frame->branches;
        if (frame->context & FRAME_LEFT)
            paths.branches[count++] = frame->branches_before_leaving;
        paths.branches[count++] = frame[-1].branches;
    }
    for (UInt i = 0; i < MOST_LEVELS; i++)
        hash = trace_hash(hash, paths.branches[i] & LAST_BRANCHES);
    paths.number = (uint32_t)hash | 1;
    kept = kept ?: NEW_ZEROED(Kept, KEPT);
    Kept *slot = &kept[paths.number / 2 % KEPT];

    if (slot->paths.number != paths.number)
        holder_bytes_take(&slot->bytes, holder->start, holder->size);
    slot->paths = paths;
    return paths.number;
}

typedef struct {
    FramePath path;
    ContextId callers;
    Addr wrapper_key; /* See free_wrappers.h. */
} Level;

static UInt list_levels(Level levels[MOST_LEVELS + 1], ContextId context)
{
    UInt count = 0;

    for (; count < MOST_LEVELS && !context_is_root(context) && !context_call(context)->retired;
         context = context_by_id(context)->parent) {
        CallKey key = context_call(context)->key;
        ContextId parent = context_by_id(context)->parent;
        Addr call = call_before(key.return_address);

        if (key.flags & CALL_SIGNAL || !key.return_address)
            break;
        if (key.flags & CALL_LEFT)
            levels[count++] = (Level){{key.target, 0, function_at(key.target).entry},
                                      context_of_instruction(parent, call),
                                      key.target};
        levels[count++] = (Level){{call, 0, entry_of_caller(context) ?: function_at(call).entry},
                                  parent,
                                  free_wrappers_key(key)};
    }
    return MIN(count, MOST_LEVELS);
}

static void name_free(Note *note, const Level *level, const Teardown *teardown)
{
    note->context = context_of_instruction(level->callers, level->path.end);
    note->passed = 0;
    if (teardown->since)
        note->evidence.since = context_of_instruction(level->callers, teardown->since);
    else
        note->passed = scope_frames_of_headers(context_call(note->context));
}

/* Once the function that has the free is known, a caller needs to have released a near neighbour,
 * since it may only have filled the holder. A function that it has called before may only have used
 * the holder, unless its name says otherwise. */
static Bool outweighs_free(const Teardown *teardown)
{
    if (teardown->way.call_count)
        return release_name_of(teardown->way.place) != NAMED_OTHERWISE;
    return !teardown->distance ||
           (teardown->distance <= TEARDOWN_REACH && !context_is_root(teardown->way.releases));
}

void freed_holders_explain(Note *note, const FullEvent *event)
{
    const Kept *slot = &kept[event->detail.words[PATHS_WORD] / 2 % KEPT];
    Bool is_kept = slot->paths.number == event->detail.words[PATHS_WORD];
    HolderBytes bytes = holder_bytes_from(is_kept ? &slot->bytes : NULL, 0);
    Level levels[MOST_LEVELS + 1];
    UInt count = list_levels(levels, trace_context(event_number(event->event)));
    Word offset = note->evidence.offset;
    UWord least_distance = ~(UWord)0;
    Bool is_named = False;

    for (Level *level = levels; level < levels + count && level->path.entry; level++) {
        if (is_kept)
            level->path.branches = slot->paths.branches[level - levels];
        Teardown teardown = teardown_before_free(level->path, offset, &bytes);

        if (teardown.distance < least_distance && (!is_named || outweighs_free(&teardown))) {
            least_distance = teardown.distance;
            note->kind = teardown.kind;
            way_out_fill_note(&teardown.way, level->callers, note);
            is_named = True;
        } else if (!is_named && teardown.is_read &&
                   (teardown.knows_holder || !free_wrappers_has_freed_others(level->wrapper_key))) {
            name_free(note, level, &teardown);
            is_named = True;
        } else if (!is_named && teardown.is_argument && level + 1 < levels + count &&
                   !context_is_root(level->callers)) {
            name_free(note, level + 1, &(Teardown){0});
        }
        if (teardown.has_released_it && note->kind == NOTE_HOLDER_FREED)
            note->evidence.grade = GRADE_NONE;
        if (!teardown.is_argument || teardown.has_released_it)
            break;
        offset -= teardown.header;
        bytes = holder_bytes_from(&bytes, teardown.header);
    }
}
