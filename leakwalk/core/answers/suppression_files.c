#include "core/answers/suppression_files.h"

#include "core/base/option_values.h"
#include "core/base/text.h"
#include "core/model/leak_kinds.h"

Array *all_suppressions;

/* What the next line must be. */
static enum { OPENING, NAME, KIND, FRAME, REST_OF_OTHER } expected;

static bool is_for_leaks(const char *line)
{
    return text_matches_any(line, (const char *[]){"Memcheck:Leak", "Memcheck,*:Leak",
                                                   "*,Memcheck:Leak", "*,Memcheck,*:Leak", NULL});
}

static const char *take_kind(const char *line)
{
    if (!strchr(line, ':'))
        return "a kind such as Memcheck:Leak must follow an entry's name";
    expected = is_for_leaks(line) ? FRAME : REST_OF_OTHER;
    if (expected == FRAME) {
        all_suppressions = all_suppressions ?: NEW_ARRAY(Suppression);
        array_add(all_suppressions, &(Suppression){~0U, NEW_ARRAY(FramePattern)});
    }
    return NULL;
}

static FramePattern source_pattern(char *text)
{
    char *colon = strrchr(text, ':');
    ULong line = 0;

    if (colon && text_to_number(colon + 1, UINT32_MAX, &line))
        *colon = '\0';
    return (FramePattern){FRAME_SOURCE, text_intern(text), line};
}

static const char *take_frame(Suppression *entry, char *line)
{
    static const char kinds[] = "match-leak-kinds:";
    char *rest = text_trim(line + strcspn(line, ":") + (strchr(line, ':') != NULL));
    FramePattern frame = {FRAME_ANY_NUMBER, NULL, 0};

    if (text_starts_with(line, kinds))
        return text_to_set(rest, leak_kind_list(), &entry->kinds)
                   ? NULL
                   : text_format("give all, none, or some of %s", leak_kind_list());
    if (text_starts_with(line, "fun:") || text_starts_with(line, "obj:"))
        frame = (FramePattern){*line == 'f' ? FRAME_FUNCTION : FRAME_OBJECT, text_intern(rest), 0};
    else if (text_starts_with(line, "src:"))
        frame = source_pattern(rest);
    else if (strcmp(line, "...") != 0)
        return "a frame is '...', or starts with fun:, obj: or src:";
    array_add(entry->frames, &frame);
    return NULL;
}

static bool names_a_frame(const Suppression *entry)
{
    for (size_t i = 0; i < array_size(entry->frames); i++) {
        if (ARRAY_AT(FramePattern, entry->frames, i)->test != FRAME_ANY_NUMBER)
            return true;
    }
    return false;
}

static const char *take_closing(void)
{
    bool is_whole = expected == REST_OF_OTHER ||
                    (expected == FRAME && names_a_frame(array_last(all_suppressions)));

    expected = OPENING;
    return is_whole ? NULL : "an entry needs a name, a kind, and a frame that is not '...'";
}

static const char *take_line(char *line)
{
    if (expected == OPENING) {
        expected = NAME;
        return strcmp(line, "{") == 0 ? NULL : "an entry starts with '{' on a line of its own";
    }
    if (strcmp(line, "}") == 0)
        return take_closing();
    if (expected == KIND)
        return take_kind(line);
    if (expected == FRAME)
        return take_frame(array_last(all_suppressions), line);
    if (expected == NAME)
        expected = KIND;
    return NULL;
}

void suppression_file_read(const char *argument, const char *path)
{
    parse_lines_file(argument, path, take_line);
    if (expected != OPENING)
        platform_refuse_option(argument, "The last entry has no closing '}'.");
}
