#include "core/answers/suppression_files.h"

#include "core/answers/call_paths.h"
#include "core/base/option_values.h"
#include "core/base/text.h"

enum { MOST_MIB = 16 };

static const char kinds_key[] = "match-leak-kinds:";
static const char path_kind[] = "Leakwalk:Path";
static const char sanitizer_key[] = "leak:";

/* By the bit of each gap. */
static const char *const gap_lines[] = {"(unseen callee)", "(unseen tail calls)", "...", NULL};

enum { LOST_KINDS = 1 << LEAK_DEFINITE | 1 << LEAK_INDIRECT | 1 << LEAK_POSSIBLE };

Array *all_suppressions;
bool suppressions_see_whole_stacks;

typedef struct {
    enum { OPENING, NAME, KIND, FRAME, REST_OF_OTHER } expected; /* What the next line must be. */
    Array *entries;                                              /* Of Suppression. */
    const TypedFile *file;
    const char *name; /* Of the latest entry. */
    unsigned name_line;
    uint8_t gaps; /* Of a path, since its latest step. */
} Reader;

static Suppression *add_entry(Reader *reader, SuppressionForm form)
{
    array_add(
        reader->entries,
        &(Suppression){form, form == SUPPRESSION_ANYWHERE ? LOST_KINDS : ~0U,
                       form == SUPPRESSION_PATH ? NEW_ARRAY(PathStep) : NEW_ARRAY(FramePattern),
                       reader->name, reader->file->path, reader->name_line, false});
    return array_last(reader->entries);
}

static void take_name(Reader *reader, const char *line)
{
    reader->name = text_intern(line);
    reader->name_line = reader->file->line_number;
}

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
    reader->expected = FRAME;
    if (is_memchecks && strcmp(colon + 1, "Leak") == 0)
        add_entry(reader, SUPPRESSION_FRAMES);
    else if (strcmp(line, path_kind) == 0)
        add_entry(reader, SUPPRESSION_PATH);
    else
        reader->expected = REST_OF_OTHER;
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

static const char *take_step(Reader *reader, Suppression *entry, const char *line)
{
    int gap = text_index_among(line, gap_lines);

    if (gap >= 0) {
        reader->gaps |= 1 << gap;
        return NULL;
    }
    if (!text_matches(line, "fun:?*") && !text_matches(line, "obj:?*"))
        return text_format("a step of a path is '...', '%s' or '%s', or starts with fun: or obj:",
                           gap_lines[0], gap_lines[1]);
    array_add(entry->frames,
              &(PathStep){text_intern(strchr(line, ':') + 1), *line == 'o', reader->gaps});
    reader->gaps = 0;
    return NULL;
}

static const char *take_frame(Reader *reader, const char *line)
{
    Suppression *entry = array_last(reader->entries);
    const char *rest = line + strcspn(line, ":") + (strchr(line, ':') != NULL);
    FramePattern frame = {FRAME_ANY_NUMBER, NULL, 0};

    if (text_starts_with(line, kinds_key) && array_size(entry->frames))
        return "match-leak-kinds must come before the frames";
    if (text_starts_with(line, kinds_key))
        return text_to_set(rest, leak_kind_list(), &entry->kinds)
                   ? NULL
                   : text_format("give all, none, or some of %s", leak_kind_list());
    if (entry->form == SUPPRESSION_PATH)
        return take_step(reader, entry, line);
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
        if (entry->form == SUPPRESSION_PATH ||
            ARRAY_AT(FramePattern, entry->frames, i)->test != FRAME_ANY_NUMBER)
            return true;
    }
    return false;
}

static const char *take_closing(Reader *reader)
{
    Suppression *entry = reader->expected == FRAME ? array_last(reader->entries) : NULL;
    bool is_whole = reader->expected == REST_OF_OTHER || (entry && names_a_frame(entry));

    if (entry && entry->form == SUPPRESSION_PATH)
        array_add(entry->frames, &(PathStep){.gaps = reader->gaps});
    reader->gaps = 0;
    reader->expected = OPENING;
    return is_whole ? NULL : "an entry needs a name, a kind, and a frame that is not '...'";
}

/* Its pattern can be anywhere in a name, unless ^ or $ ties it to an end. */
static const char *take_sanitizer_line(Reader *reader, const char *line)
{
    const char *pattern = line + strlen(sanitizer_key);
    bool is_at_start = *pattern == '^';
    size_t length = strcspn(pattern += is_at_start, "$");

    if (!length)
        return "a pattern must follow leak:";
    take_name(reader, line);
    pattern = text_format("%s%s%s", is_at_start ? "" : "*", text_intern_part(pattern, length),
                          pattern[length] ? "" : "*");
    array_add(add_entry(reader, SUPPRESSION_ANYWHERE)->frames,
              &(FramePattern){FRAME_FUNCTION, pattern, 0});
    return NULL;
}

/* The lines of a log are passed over, so that one with generated entries can be given as it is. */
static const char *take_between_entries(Reader *reader, const char *line)
{
    if (text_starts_with(line, sanitizer_key))
        return take_sanitizer_line(reader, line);
    if (text_matches(line, "==*==*") && is_digit(line[2]))
        return NULL;
    reader->expected = NAME;
    return strcmp(line, "{") == 0 ? NULL
                                  : "an entry starts with '{' on a line of its own, or with leak:";
}

static const char *take_line(Reader *reader, const char *line)
{
    if (reader->expected == OPENING)
        return take_between_entries(reader, line);
    if (strcmp(line, "}") == 0)
        return take_closing(reader);
    if (reader->expected == KIND)
        return take_kind(reader, line);
    if (reader->expected == FRAME)
        return take_frame(reader, line);
    if (reader->expected == NAME) {
        take_name(reader, line);
        reader->expected = KIND;
    }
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
        entry && entry->form == SUPPRESSION_FRAMES && array_size(entry->frames) > 1
            ? array_last(entry->frames)
            : NULL;

    return last && last->test == FRAME_FUNCTION && text_matches_any(last->pattern, names) &&
           last[-1].pattern == text_intern("start_thread");
}

/* Valgrind skips an entry that does not name the running tool. */
static const char *line_for_valgrind(const Reader *reader, const char *line, bool is_kind)
{
    if (is_kind && reader->expected == FRAME)
        return strcmp(line, path_kind) == 0 ? "None:Path" : text_format("Leakwalk,%s", line);
    if (reader->expected == OPENING && strcmp(line, "}") != 0)
        return "";
    return is_thread_entry(reader) ? "fun:*" : line;
}

/* With a `copy`, Valgrind matches memcheck's entries. */
static void keep_entries(const Array *entries, const Output *copy)
{
    for (size_t i = 0; i < array_size(entries); i++) {
        const Suppression *entry = ARRAY_AT(Suppression, entries, i);

        suppressions_see_whole_stacks |= entry->form != SUPPRESSION_FRAMES;
        if (copy && entry->form == SUPPRESSION_FRAMES) {
            array_delete(entry->frames);
            continue;
        }
        all_suppressions = all_suppressions ?: NEW_ARRAY(Suppression);
        array_add(all_suppressions, entry);
    }
}

void suppression_file_clean(const char *argument, const char *path, Output *copy)
{
    TypedFile file = typed_file_open(argument, path, MOST_MIB);
    Reader reader = {OPENING, NEW_ARRAY(Suppression), .file = &file};
    unsigned lines_copied = 0;

    for (char *line; (line = typed_file_next(&file));) {
        bool is_kind = reader.expected == KIND;

        if (reader.expected != NAME) /* A name is free text, such as "bug #12". */
            tidy(line, is_kind);
        typed_file_check(&file, take_line(&reader, line));
        while (copy && ++lines_copied < file.line_number)
            print(copy, "\n");
        if (copy)
            print(copy, "%s\n", line_for_valgrind(&reader, line, is_kind));
    }
    if (reader.expected != OPENING)
        platform_refuse_option(argument, "The last entry has no closing '}'.");
    keep_entries(reader.entries, copy);
    array_delete(reader.entries);
}

void suppression_file_read(const char *argument, const char *path)
{
    suppression_file_clean(argument, path, NULL);
}

static const char *first_function(const Array *path)
{
    const PathStep *step = path->elements;

    return step[step->is_object && step[1].name].name;
}

/* A stale pointer can make a lost block possibly lost, and chance picks the head of a cycle. */
const char *suppression_for_path(const Array *path, LeakKind kind, unsigned most_steps)
{
    Buffer text = buffer_start();

    print(&text.out, "{\n   %s\n   %s\n   %s %s\n", first_function(path), path_kind, kinds_key,
          leak_kind_is_lost(kind) ? "definite,indirect,possible" : leak_kinds[kind].name);
    for (size_t i = 0; i < array_size(path); i++) {
        PathStep step = *ARRAY_AT(PathStep, path, i);

        if (step.name && i == most_steps)
            step = (PathStep){.gaps = GAP_ANY};
        for (unsigned bit = 0; gap_lines[bit]; bit++) {
            if (step.gaps >> bit & 1)
                print(&text.out, "   %s\n", gap_lines[bit]);
        }
        if (!step.name)
            break;
        print(&text.out, "   %s:%s\n", step.is_object ? "obj" : "fun", step.name);
    }
    print(&text.out, "}\n");
    return text_finish(&text);
}
