#include "report/profile/reader.h"

#include "report/profile/records.h"

#include <errno.h>

static const char *foreign_file(const char *start)
{
    static const struct {
        const char *start, *problem;
    } known[] = {
        {"desc:", "is in massif's format, for ms_print. Run with --profile-file for a profile"},
        {"# callgrind", "is in callgrind's format, for KCachegrind. Run with --profile-file for a "
                        "profile"},
        {"\x1f\x8b", "is compressed with gzip. Unpack it first"},
        {"\177ELF", "is a program or a library, not a profile"},
        {"\xff\xfe", "has been saved as UTF-16. Save it as UTF-8"},
        {"\xfe\xff", "has been saved as UTF-16. Save it as UTF-8"}};

    for (UInt i = 0; i < COUNT_OF(known); i++) {
        if (text_starts_with(start, known[i].start))
            return known[i].problem;
    }
    return "is not a leakwalk profile";
}

/* Reads little at a time, since a foreign file may have no end of line. */
static const char *read_heading(FILE *file, ULong *lines)
{
    char buffer[100];
    char *line = "";
    ULong version;

    while (!*line && fgets(buffer, sizeof buffer, file)) {
        if (!*buffer)
            return foreign_file("");
        line = text_trim(buffer + (text_starts_with(buffer, BYTE_ORDER_MARK) ? 3 : 0));
        ++*lines;
    }
    if (ferror(file))
        return text_format("cannot be read: %s", g_strerror(errno));
    if (!*line)
        return "is empty";
    if (feof(file) && text_starts_with(PROFILE_MAGIC, line))
        return NULL;
    if (!text_starts_with(line, PROFILE_MAGIC) ||
        !text_to_number(text_trim(line + strlen(PROFILE_MAGIC)), G_MAXUINT, &version) || !version)
        return foreign_file(line);
    if (version > PROFILE_VERSION)
        return text_format("is of format %llu, from a later leakwalk. This one reads up to %d",
                           version, PROFILE_VERSION);
    return NULL;
}

const char *profile_read(FILE *file, Profile *profile)
{
    ULong lines = 0;
    const char *problem = read_heading(file, &lines);
    Records records = records_start(profile);
    char *line = NULL;
    size_t capacity = 0;

    for (ssize_t length; !problem && (length = getline(&line, &capacity, file)) > 0;) {
        Fields fields = {.problem = memchr(line, 0, length) ? "it holds NUL bytes" : NULL};

        lines++;
        fields.rest = text_trim(line);
        if (fields_are_left(&fields))
            records_take(&records, &fields);
        if (fields.problem && (!feof(file) || records.has_ended))
            problem =
                text_format("is damaged at line %llu: %s", lines, text_as_ascii(fields.problem));
    }
    free(line);
    if (!problem && ferror(file))
        return text_format("cannot be read: %s", g_strerror(errno));
    if (!problem && !records.has_ended)
        return text_format("is truncated: it stops at line %llu, before its end. Copy it again",
                           lines);
    return problem;
}
