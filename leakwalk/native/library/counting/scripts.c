/* Each change is whole at every instant, as it must be for the child of a fork. */
#include "native/library/counting/scripts.h"

#include <string.h>

#include "native/library/base/own_memory.h"
#include "native/library/counting/objects.h"
#include "native/library/sharing/journal.h"
#include "native/library/sharing/session.h"

enum { BUCKETS = 1 << 14, POOL_BYTES = 1 << 16 };

typedef struct Line {
    struct Line *next, *next_in_bucket;
    unsigned number, line, size;
    char text[]; /* The function and the path, each with its end. */
} Line;

bool scripts_have_started;
KnownSite *scripts_known_sites;

static ULong interpreter[3]; /* The fields of its record. */
static Line *first_line, *last_line;

static void describe(const Line *line)
{
    JOURNAL_WITH(JOURNAL_SCRIPT_LINE, line->text, line->size, line->line);
}

bool scripts_prepare(void)
{
    scripts_known_sites = own_map(KNOWN_WAYS * sizeof(KnownSite) << KNOWN_SET_BITS);
    return scripts_known_sites != NULL;
}

void scripts_start(unsigned object, unsigned minor_version, bool is_hooked)
{
    interpreter[1] = minor_version;
    interpreter[2] = is_hooked;
    __atomic_store_n(&interpreter[0], object, __ATOMIC_RELEASE);
    scripts_describe_all();
    __atomic_store_n(&scripts_have_started, is_hooked, __ATOMIC_RELEASE);
}

void scripts_describe_all(void)
{
    if (interpreter[0])
        journal_add(JOURNAL_INTERPRETER, interpreter, COUNT_OF(interpreter), NULL, 0);
    for (Line *line = first_line; line; line = line->next)
        describe(last_line = line);
}

/* Room for any line, which is kept if `pool` is then moved past it. */
static Line *spare_line(char **pool)
{
    static char *end;

    if (!*pool || *pool + sizeof(Line) + sizeof(PythonLine) > end) {
        char *fresh = own_map(POOL_BYTES);

        *pool = NULL;
        end = fresh + POOL_BYTES;
        __atomic_store_n(pool, fresh, __ATOMIC_RELEASE);
    }
    return (Line *)*pool;
}

unsigned scripts_number_line(const PythonLine *given)
{
    static Line *buckets[BUCKETS];
    static char *pool;
    Line *line = spare_line(&pool);
    uint32_t hash = given->line;

    if (!line)
        return 0;
    *line = (Line){.number = last_line ? last_line->number + 1 : 1, .line = given->line};
    line->size = stpcpy(stpcpy(line->text, given->function) + 1, given->path) + 1 - line->text;
    for (unsigned i = 0; i < line->size; i++)
        hash = hash * 33 + (uint8_t)line->text[i];

    Line **bucket = &buckets[hash % BUCKETS];

    for (const Line *known = *bucket; known; known = known->next_in_bucket) {
        if (known->line == line->line && known->size == line->size &&
            memcmp(known->text, line->text, line->size) == 0)
            return known->number;
    }
    if (line->number > JOURNAL_MOST_SCRIPT_LINES) {
        session_note_trouble(TROUBLE_CUT_STACKS);
        return 0;
    }
    line->next_in_bucket = *bucket;
    pool += ROUND_UP(sizeof *line + line->size, sizeof(Addr));
    __atomic_store_n(last_line ? &last_line->next : &first_line, line, __ATOMIC_RELEASE);
    __atomic_store_n(bucket, line, __ATOMIC_RELEASE);
    describe(last_line = line);
    return line->number;
}

static bool has_call_in(const Unwinder *stack, CodeRange code)
{
    for (unsigned i = 0; i < stack->count; i++) {
        if (code_range_holds(code, stack->returns[i]))
            return true;
    }
    return false;
}

static bool may_have_script(const Unwinder *stack)
{
    return !stack->is_whole || has_call_in(stack, python_hooks.stacks->code);
}

/* Code that has been unloaded is in no later hash. */
Addr scripts_outline(const Unwinder *stack)
{
    const PythonStacks *python = python_hooks.stacks;
    ULong hash = 2ULL * objects_unloadings + stack->is_whole;
    Addr flags = OUTLINE_IS_MADE |
                 (has_call_in(stack, python->evaluator) ? OUTLINE_NEEDS_SCRIPT : 0) |
                 (may_have_script(stack) ? OUTLINE_MAY_HAVE_SCRIPT : 0);

    for (unsigned i = 0; i < stack->count; i++) {
        Addr call = stack->returns[i];

        if (!(flags & OUTLINE_NEEDS_SCRIPT))
            hash = hash_step(hash, call);
        else if (python_hides(python, call) || !is_own_code(call))
            hash = python_outline_step(python, hash, call);
    }
    return (Addr)(hash ^ hash >> 32) << OUTLINE_FLAG_BITS | flags;
}

void scripts_keep_site(ULong hash, SiteId site)
{
    KnownSite *set = scripts_known_set(hash);
    ULong entry = hash << CELL_SITE_BITS | site;

    for (unsigned way = 0; entry && way < KNOWN_WAYS; way++)
        entry = __atomic_exchange_n(&set[way], entry, __ATOMIC_ACQ_REL);
}

const ScriptStack *scripts_stack(const Unwinder *stack)
{
    static ScriptStack found;
    unsigned count = 0;

    if (!may_have_script(stack))
        return NULL;
    for (unsigned i = stack->count; i-- > 0;) {
        if (!is_own_code(stack->returns[i]))
            found.natives[count++] = (NativeCall){stack->returns[i], stack->sps[i]};
    }
    found.is_whole = stack->is_whole;
    scripts_count_reader(1);
    found.count = python_stack_mix(python_hooks.stacks, scripts_top(), found.natives, count,
                                   found.calls, &found.is_whole);
    scripts_count_reader(-1);
    return found.count ? &found : NULL;
}
