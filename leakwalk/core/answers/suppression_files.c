#include "core/answers/suppression_files.h"

#include "core/base/option_values.h"
#include "core/base/text.h"
#include "core/model/leak_kinds.h"

enum { MOST_MIB = 16 };

static const char kinds_key[] = "match-leak-kinds:";

Array *all_suppressions;

typedef struct {
    enum { OPENING, NAME, KIND, FRAME, REST_OF_OTHER } expected; /* What the next line must be. */
    Array *entries;                                              /* Of Suppression. */
} Reader;

bool suppression_kind_is_known(const char *kind)
{
    static const char *const kinds[] = {
        "Leak",     "Addr*",   "Value*",  "Cond",       "Param",       "User",
        "CoreMem",  "Jump",    "Free",    "Overlap",    "Bad*",        "*Mismatch",
        "SizeZero", "Unsafe*", "Mempool", "FishyValue", "ReallocZero", NULL};

    return text_matches_any(kind, kinds);
}

static const char *take_kind(Reader *reader, const char *line)
{
    static const char *const memchecks[] = {"Memcheck:*", "Memcheck,*:*", "*,Memcheck:*",
                                            "*,Memcheck,*:*", NULL};
    const char *colon = strchr(line, ':');
    bool is_memchecks = text_matches_any(line, memchecks);

    if (!colon)
        return "a kind such as Memcheck:Leak must follow an entry's name";
    if (is_memchecks && !suppression_kind_is_known(colon + 1))
        return "memcheck has no such kind; the one for leaks is Memcheck:Leak";
    reader->expected = is_memchecks && strcmp(colon + 1, "Leak") == 0 ? FRAME : REST_OF_OTHER;
    if (reader->expected == FRAME)
        array_add(reader->entries, &(Suppression){~0U, NEW_ARRAY(FramePattern)});
    return NULL;
}

static FramePattern source_pattern(const char *text)
{
    const char *colon = strrchr(text, ':');
    ULong line = 0;

    if (colon && text_to_number(colon + 1, UINT32_MAX, &line))
        return (FramePattern){FRAME_SOURCE, text_intern_part(text, colon - text), line};
    return (FramePattern){FRAME_SOURCE, text_intern(text), 0};
}

static const char *take_frame(Suppression *entry, const char *line)
{
    const char *rest = line + strcspn(line, ":") + (strchr(line, ':') != NULL);
    FramePattern frame = {FRAME_ANY_NUMBER, NULL, 0};

    if (text_starts_with(line, kinds_key) && array_size(entry->frames))
        return "match-leak-kinds must come before the frames";
    if (text_starts_with(line, kinds_key))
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

static const char *take_closing(Reader *reader)
{
    bool is_whole = reader->expected == REST_OF_OTHER ||
                    (reader->expected == FRAME && names_a_frame(array_last(reader->entries)));

    reader->expected = OPENING;
    return is_whole ? NULL : "an entry needs a name, a kind, and a frame that is not '...'";
}

static const char *take_line(Reader *reader, const char *line)
{
    if (reader->expected == OPENING) {
        reader->expected = NAME;
        return strcmp(line, "{") == 0 ? NULL : "an entry starts with '{' on a line of its own";
    }
    if (strcmp(line, "}") == 0)
        return take_closing(reader);
    if (reader->expected == KIND)
        return take_kind(reader, line);
    if (reader->expected == FRAME)
        return take_frame(array_last(reader->entries), line);
    if (reader->expected == NAME)
        reader->expected = KIND;
    return NULL;
}

/* Takes out the comment, and the spaces around a frame's first colon or anywhere in a list. */
static void tidy(char *line, bool is_list)
{
    const char *colon = strchr(without_comment(line), ':');
    char *kept = line;

    if (!colon)
        return;
    is_list |= text_matches(line, "match-leak-kinds*");
    const char *value = colon + 1 + strspn(colon + 1, " \t");
    for (const char *at = line; *at; at++) {
        if (!is_space(*at) || (at >= value && !is_list))
            *kept++ = *at;
    }
    *kept = '\0';
}

/* What calls start_thread varies with glibc, the target and the version of Valgrind. */
static bool is_thread_entry(const Reader *reader)
{
    static const char *const names[] = {"clone", "clone3", "thread_start", NULL};
    const Suppression *entry = reader->expected == FRAME ? array_last(reader->entries) : NULL;
    const FramePattern *last =
        entry && array_size(entry->frames) > 1 ? array_last(entry->frames) : NULL;

    return last && last->test == FRAME_FUNCTION && text_matches_any(last->pattern, names) &&
           last[-1].pattern == text_intern("start_thread");
}

/* `copy` can be NULL. */
static void read_entries(const char *argument, const char *path, Array *entries, Output *copy)
{
    TypedFile file = typed_file_open(argument, path, MOST_MIB);
    Reader reader = {OPENING, entries};
    unsigned lines_copied = 0;

    for (char *line; (line = typed_file_next(&file));) {
        bool is_kind = reader.expected == KIND;

        if (reader.expected != NAME) /* A name is free text, such as "bug #12". */
            tidy(line, is_kind);
        typed_file_check(&file, take_line(&reader, line));
        while (copy && ++lines_copied < file.line_number)
            print(copy, "\n");
        if (copy) /* Valgrind skips an entry that does not name the running tool. */
            print(copy, "%s%s\n", is_kind && reader.expected == FRAME ? "Leakwalk," : "",
                  is_thread_entry(&reader) ? "fun:*" : line);
    }
    if (reader.expected != OPENING)
        platform_refuse_option(argument, "The last entry has no closing '}'.");
}

void suppression_file_read(const char *argument, const char *path)
{
    Array *entries = all_suppressions ?: NEW_ARRAY(Suppression);

    read_entries(argument, path, entries, NULL);
    if (array_size(entries))
        all_suppressions = entries;
    else
        array_delete(entries);
}

void suppression_file_clean(const char *argument, const char *path, Output *copy)
{
    Array *entries = NEW_ARRAY(Suppression);

    read_entries(argument, path, entries, copy);
    for (size_t i = 0; i < array_size(entries); i++)
        array_delete(ARRAY_AT(Suppression, entries, i)->frames);
    array_delete(entries);
}
