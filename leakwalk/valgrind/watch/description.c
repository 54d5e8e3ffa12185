#include "valgrind/watch/description.h"

#include "core/base/text.h"

enum { MOST_ARGUMENTS = 12 };

static Int index_of(HChar *word, const HChar *const *words)
{
    word = text_trim(word);
    for (Int i = 0; words[i]; i++) {
        if (VG_(strcasecmp)(word, words[i]) == 0)
            return i;
    }
    return -1;
}

/* Ends the text at `separator`, and gives what followed; NULL if it is not there. */
static HChar *split(HChar *separator)
{
    if (separator)
        *separator++ = '\0';
    return separator;
}

/* operator new[] and an ABI tag end with a bracket too. */
static const HChar *parse_slot(HChar *text, Description *description)
{
    enum { LAST_SLOT = 99 };
    HChar *bracket = VG_(strrchr)(text, '[');
    HChar *end;

    description->slot = NO_SLOT;
    if (!bracket || !is_digit(bracket[1]))
        return NULL;
    Long slot = VG_(strtoll10)(split(bracket), &end);
    if (VG_(strcmp)(text_trim(end), "]") != 0 || slot < 0 || slot > LAST_SLOT)
        return "a table's slot is a number up to 99, as in pool_get[0]";
    description->slot = (Int)slot;
    return NULL;
}

static const HChar *parse_function(HChar *text, Description *description)
{
    HChar *plus = VG_(strrchr)(text, '+');
    HChar *end;

    if (plus && VG_(strncasecmp)(plus, "+0x", 3) == 0) {
        description->offset = VG_(strtoull16)(text_trim(split(plus)), &end);
        if (*end || !description->offset)
            return "an offset is a hexadecimal number above 0, as in libpool.so+0x1a40";
    }
    description->pattern = text_intern(text_trim(text));
    return *description->pattern ? NULL : "the function is missing";
}

static const HChar *parse_arguments(HChar *list, Description *description)
{
    static const HChar *const names[] = {"size",    "count", "ptr",   "&ptr", "pool", "&out",
                                         "&usable", "paged", "extra", "link", "_",    NULL};
    HChar *next = *text_trim(list) ? list : NULL;

    for (Int kind = 0; kind < TAKES_KINDS; kind++)
        description->position[kind] = NOT_TAKEN;
    description->takes_only_size = description->role <= DOES_ZERO_ALLOCATE;
    for (Int position = 0; next; position++) {
        HChar *word = next;

        next = split(VG_(strchr)(word, ','));
        Int kind = index_of(word, names);
        if (kind < 0)
            return "an argument is size, count, ptr, &ptr, pool, &out, &usable, paged, extra, "
                   "link, or _ to pass over it";
        if (position == MOST_ARGUMENTS)
            return "a function can have at most 12 arguments";
        if (kind < TAKES_KINDS && description->position[kind] != NOT_TAKEN)
            return "an argument is named twice";
        if (kind < TAKES_KINDS)
            description->position[kind] = position;
        description->takes_only_size &= kind == TAKES_SIZE || kind == TAKES_KINDS;
    }
    return NULL;
}

static const HChar *check_arguments(const Description *description)
{
    const Int *position = description->position;
    HeapRole role = description->role;

    if ((role <= DOES_BATCH || role == DOES_ROUND) && position[TAKES_SIZE] == NOT_TAKEN &&
        position[TAKES_SIZE_IN_WHOLE_PAGES] == NOT_TAKEN)
        return "this role needs the argument size";
    if ((role_replaces_a_block(role) || role == DOES_TELL_USABLE || role == DOES_FREE ||
         role == DOES_FREE_LIST || role_counts_references(role)) &&
        position[TAKES_POINTER] == NOT_TAKEN && position[TAKES_POINTER_BY_REFERENCE] == NOT_TAKEN)
        return "this role needs the argument ptr or &ptr";
    if (description->slot != NO_SLOT && (description->offset || role_is_landmark(role)))
        return "a table's slot needs a function's name, and a role that works on blocks";
    return (role >= DOES_DESTROY || role == DOES_GIVE_HANDLE) && position[TAKES_POOL] == NOT_TAKEN
               ? "this role needs the argument pool"
               : NULL;
}

static const HChar *parse(HChar *text, Description *description)
{
    static const HChar *const roles[] = {"alloc",   "zalloc", "realloc",  "reallocf", "resize",
                                         "batch",   "strdup", "create",   "usable",   "round",
                                         "handle",  "upkeep", "inspect",  "free",     "freelist",
                                         "ref",     "unref",  "wrap",     "shutdown", "teardown",
                                         "destroy", "clear",  "dissolve", "select",   NULL};
    static const HChar *const conventions[] = {"", "@regparm", "@fastcall", NULL};
    HChar *role = split(VG_(strrchr)(text, '='));
    HChar *arguments = role ? split(VG_(strchr)(role, '(')) : NULL;
    HChar *convention = arguments ? split(VG_(strchr)(arguments, ')')) : NULL;

    if (!convention)
        return "write FUNCTION=ROLE(ARGUMENTS), as in pool_get=alloc(pool,size)";
    if (index_of(role, roles) < 0)
        return "the role is alloc, zalloc, realloc, reallocf, resize, batch, strdup, usable, "
               "round, free, freelist, create, clear, destroy, dissolve, select, handle, upkeep, "
               "wrap, inspect, shutdown, teardown, ref or unref";
    if (index_of(convention, conventions) < 0)
        return "only @regparm or @fastcall can follow the arguments";
    description->role = index_of(role, roles);
    description->convention = index_of(convention, conventions);
    return parse_slot(text, description) ?: parse_function(text, description)
               ?: parse_arguments(arguments, description) ?: check_arguments(description);
}

const HChar *description_parse(const HChar *text, Description *description)
{
    HChar *copy = text_copy(text);

    *description = (Description){.text = text_intern(text)};
    const HChar *problem = parse(copy, description);
    VG_(free)(copy);
    return problem;
}
