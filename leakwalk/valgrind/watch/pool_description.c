#include "valgrind/watch/pool_description.h"

#include "core/base/text.h"

#define EMBED(name) ".incbin \"valgrind/watch/pools/" #name ".heap\"\n.byte 0\n"

/* One text after another, and then an empty one. */
extern const HChar built_in_pools[];
__asm__(".pushsection .rodata\nbuilt_in_pools:\n" EMBED(nginx) EMBED(apr) EMBED(talloc)
            EMBED(gslice) EMBED(obstack) EMBED(pymalloc) ".byte 0\n.popsection");

enum { SET_POOL, SET_SIGNS, SET_HEADER, SET_OPTIONAL, SET_INTERPRETER, SET_OBJECTS };

/* The two colons of a C++ name make no setting, and nor does the one in an ABI tag. */
Bool pool_line_is_setting(const HChar *line)
{
    const HChar *colon = line + VG_(strspn)(line, "abcdefghijklmnopqrstuvwxyz- \t");

    return colon[0] == ':' && colon[1] != ':';
}

static void add_signs(PoolDescription *pool, const HChar *names)
{
    while (*names) {
        SizeT length = strcspn(names, " \t");

        array_add(pool->signs, &(const HChar *){text_intern_part(names, length)});
        names += length + VG_(strspn)(names + length, " \t");
    }
}

static Bool is_plain_word(const HChar *text)
{
    while (is_digit(*text) || (to_lower(*text) >= 'a' && to_lower(*text) <= 'z'))
        text++;
    return !*text;
}

static const HChar *take_setting(PoolDescription *pool, Int setting, const HChar *value)
{
    enum { MOST_HEADER_WORDS = 1000 };
    ULong words;

    switch (setting) {
    case SET_SIGNS:
        add_signs(pool, value);
        return NULL;
    case SET_HEADER:
        if (!text_to_number(value, MOST_HEADER_WORDS, &words))
            return "header-words is a number up to 1000";
        pool->header_bytes = words * sizeof(Addr);
        return NULL;
    case SET_OPTIONAL:
        pool->is_optional = VG_(strcmp)(value, "yes") == 0;
        return pool->is_optional || VG_(strcmp)(value, "no") == 0 ? NULL : "optional is yes or no";
    case SET_INTERPRETER:
        pool->interpreter = text_intern(value);
        return is_plain_word(value) ? NULL : "an interpreter's name has only letters and digits";
    default:
        pool->has_python_objects = True;
        return VG_(strcmp)(value, "python") == 0 ? NULL : "the only kind of objects is python";
    }
}

static const HChar *add_setting(PoolDescription **pool, HChar *line)
{
    static const HChar *const names[] = {
        "pool", "signs", "header-words", "optional", "interpreter", "objects", NULL};
    HChar *value = VG_(strchr)(line, ':');

    *value = '\0';
    value = text_trim(value + 1);
    Int setting = text_index_among(text_trim(line), names);
    if (setting < 0)
        return "a setting is pool, signs, header-words, optional, interpreter or objects";
    if (!*value)
        return "the setting has no value";
    if (setting != SET_POOL)
        return *pool ? take_setting(*pool, setting, value) : "the line pool: TITLE must come first";
    *pool = NEW(PoolDescription);
    **pool = (PoolDescription){text_escaped(value, ""), NEW_ARRAY(const HChar *),
                               .descriptions = NEW_ARRAY(Description)};
    return NULL;
}

const HChar *pool_description_add(PoolDescription **pool, const HChar *line)
{
    Description description;
    const HChar *problem;

    if (pool_line_is_setting(line)) {
        HChar *copy = text_copy(line);

        problem = add_setting(pool, copy);
        VG_(free)(copy);
    } else if (!(problem = description_parse(line, &description))) {
        tl_assert(*pool);
        array_add((*pool)->descriptions, &description);
    }
    return problem;
}

static PoolDescription *parse_built_in(const HChar *text)
{
    PoolDescription *pool = NULL;

    for (SizeT length; *text; text += length + 1) {
        length = strcspn(text, "\n");
        if (length && *text != '#')
            tl_assert(!pool_description_add(&pool, text_intern_part(text, length)));
    }
    return pool;
}

void pool_descriptions_built_in(Array *pools, UInt set)
{
    for (const HChar *text = built_in_pools; *text; text += VG_(strlen)(text) + 1, set >>= 1) {
        if (set & 1)
            array_add(pools, &(PoolDescription *){parse_built_in(text)});
    }
}
