#include "core/formats/profile_reader.h"

#include "core/base/text.h"
#include "core/formats/profile_format.h"
#include "core/formats/records.h"

static const char *foreign_file(const char *start)
{
    static const struct {
        const char *start, *problem;
    } known[] = {
        {"desc:", "is in massif's format, for ms_print. Run with --profile-file for a profile"},
        {"# callgrind", "is in callgrind's format, for KCachegrind. Run with --profile-file for a "
                        "profile"},
        {"\177ELF", "is a program or a library, not a profile"},
        {"\xff\xfe", "has been saved as UTF-16. Save it as UTF-8"},
        {"\xfe\xff", "has been saved as UTF-16. Save it as UTF-8"}};

    for (unsigned i = 0; i < COUNT_OF(known); i++) {
        if (text_starts_with(start, known[i].start))
            return known[i].problem;
    }
    return "is not a leakwalk profile";
}

typedef struct {
    const char *next, *end;
    ULong number;
    bool is_cut; /* The latest has no line end. */
    bool has_nul;
    Buffer copy;
} Lines;

static Lines lines_of(const char *bytes, size_t length)
{
    size_t mark = sizeof BYTE_ORDER_MARK - 1;
    bool has_mark = length >= mark && memcmp(bytes, BYTE_ORDER_MARK, mark) == 0;

    return (Lines){bytes + (has_mark ? mark : 0), bytes + length, .copy = buffer_start()};
}

/* The next that is not blank, trimmed, or NULL at the end. */
static char *next_line(Lines *lines)
{
    while (lines->next < lines->end) {
        const char *start = lines->next;
        const char *end = start;

        for (lines->has_nul = false; end < lines->end && *end != '\n'; end++)
            lines->has_nul |= !*end;
        lines->is_cut = end == lines->end;
        lines->next = end + !lines->is_cut;
        lines->number++;
        array_truncate(lines->copy.bytes, 0);
        array_add_many(lines->copy.bytes, start, end - start);

        char *line = text_trim((char *)buffer_text(&lines->copy));
        if (*line || lines->has_nul)
            return line;
    }
    return NULL;
}

/* Leaves an empty file, and one that stops within its first word, to the caller. */
static const char *read_heading(Lines *lines, ULong *version)
{
    char *line = next_line(lines);

    if (!line || (lines->is_cut && !lines->has_nul && text_starts_with(PROFILE_MAGIC, line)))
        return NULL;
    if (!text_starts_with(line, PROFILE_MAGIC) ||
        !text_to_number(text_trim(line + strlen(PROFILE_MAGIC)), UINT32_MAX, version) || !*version)
        return foreign_file(line);
    if (*version > PROFILE_VERSION)
        return text_format("is of format %llu, from a later leakwalk. This one reads up to %d",
                           *version, PROFILE_VERSION);
    return NULL;
}

const char *profile_check_start(const char *bytes, size_t length)
{
    Lines lines = lines_of(bytes, length);
    const char *problem = read_heading(&lines, &(ULong){0});

    buffer_destroy(&lines.copy);
    return problem;
}

/* A file that stops within the bytes has no more lines, and so no end. */
static void pass_data(Lines *lines, Records *records, Fields *fields)
{
    DataPiece *piece = array_last(records->data);

    records->wants_data = false;
    piece->bytes = (const uint8_t *)lines->next;
    if (piece->length >= (size_t)(lines->end - lines->next)) {
        lines->next = lines->end;
        return;
    }
    lines->next += piece->length;
    if (*lines->next != '\n' && *lines->next != '\r')
        fields_fail(fields, "its bytes are not as many as it says. Copy it again, in binary mode");
}

const char *profile_read(const char *bytes, size_t length, ProfileFile *file)
{
    Lines lines = lines_of(bytes, length);
    ULong version = 0;
    const char *problem = read_heading(&lines, &version);
    Records records = records_start(file, version);

    if (!problem && (!lines.number || !*text_trim((char *)buffer_text(&lines.copy))))
        problem = "is empty";
    for (char *line; !problem && (line = next_line(&lines));) {
        Fields fields = {line, lines.has_nul ? "it holds NUL bytes" : NULL};

        if (fields_are_left(&fields))
            records_take(&records, &fields);
        if (records.wants_data)
            pass_data(&lines, &records, &fields);
        if (fields.problem && (!lines.is_cut || records.has_ended))
            problem = text_format("is damaged at line %llu: %s", lines.number,
                                  text_as_ascii(fields.problem));
    }
    records_finish(&records);
    buffer_destroy(&lines.copy);
    if (!problem && !records.has_ended)
        return text_format("is truncated: it stops at line %llu, before its end. Copy it again",
                           lines.number);
    return problem;
}
