#include "core/verdict/source_lines.h"

#include "core/base/text.h"

enum { LARGEST_FILE = 32 << 20, MOST_COLUMNS = 160, TAB_STOP = 4 };

const char *(*source_path_of)(SourceFrame *frame);

/* A relative path is from a folder that is not known, and would find another project's file. */
static const char *path_of(SourceFrame *frame)
{
    const char *path = source_path_of ? source_path_of(frame) : NULL;

    if (path || frame->file[0] == '/')
        return path ?: frame->file;
    return frame->directory && frame->directory[0] == '/'
               ? text_format("%s/%s", frame->directory, frame->file)
               : NULL;
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static const char *as_shown(const char *start, const char *end)
{
    Buffer line = buffer_start();
    unsigned column = 0;

    while (end > start && is_space(end[-1]))
        end--;
    for (; start < end && array_size(line.bytes) < 4 * MOST_COLUMNS; start++) {
        if (!continues_character(*start) && ++column > MOST_COLUMNS)
            break;
        buffer_add(&line, *start && *start != '\t' ? *start : ' ');
        for (; *start == '\t' && column % TAB_STOP; column++)
            buffer_add(&line, ' ');
    }
    if (start < end)
        print(&line.out, "...");
    return text_escaped(text_finish(&line), "");
}

/* Fills in the lines before, at and after a number. Those that the text lacks stay NULL. */
static void find_lines(const char *text, const char *end, unsigned wanted, const char *lines[3])
{
    if (text_starts_with(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    for (ULong number = 1; text < end && number <= wanted + 1ULL; number++) {
        const char *start = text;

        while (text < end && *text++ != '\n')
            ;
        if (number + 1 >= wanted)
            lines[number + 1 - wanted] = as_shown(start, text);
    }
}

static bool is_newer_than_build(const SourceFrame *frame, ULong changed_at)
{
    ULong built_at;

    return frame->object && host_file_facts(frame->object->path, &(ULong){0}, &built_at) &&
           changed_at > built_at;
}

void source_lines_print(Output *out, SourceFrame *frame, const char *const marks[2])
{
    const char *path = frame->file && frame->line ? path_of(frame) : NULL;
    const char *lines[3] = {NULL};
    ULong size, changed_at;

    if (!path || !host_file_facts(path, &size, &changed_at) || size > LARGEST_FILE)
        return;
    char *text = NEW_ZEROED(char, size + 1);

    find_lines(text, text + host_read_source(path, text, size), frame->line, lines);
    platform_release(text);
    for (unsigned i = 0; lines[1] && i < 3; i++) {
        if (lines[i])
            print(out, "    %s%s%5u |%s%s%s\n", i == 1 ? marks[0] : "", i == 1 ? ">" : " ",
                  frame->line + i - 1, *lines[i] ? " " : "", lines[i], i == 1 ? marks[1] : "");
    }
    if (lines[1] && is_newer_than_build(frame, changed_at))
        print(out,
              "           | (This file is newer than the build, so its lines may have moved.)\n");
}
