#include "report/html/source_excerpts.h"

#include "core/blame/rules.h"
#include "report/options/options.h"

#include <stdlib.h>

enum { LINES_AROUND = 5, LONGEST_LINE = 300, TAB_WIDTH = 8 };

typedef struct {
    HashNode node;    /* Keyed by the path in debug info. */
    const char *name; /* Within the folder. NULL until it is looked for. */
    char **lines;     /* NULL if it is not there. */
    unsigned count;
} SourceFile;

/* Links and ".." are followed first, so that neither leads out of the folder. */
static char *read_within(const char *folder, const char *name)
{
    g_autofree char *joined = g_build_filename(folder, name, NULL);
    g_autofree char *top = realpath(folder, NULL);
    g_autofree char *path = realpath(joined, NULL);
    char *text = NULL;

    if (top && path && g_str_has_prefix(path, top) && (path[strlen(top)] == '/' || !top[1]) &&
        g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

/* The build was somewhere else, so this takes the longest ending of the path that is there. */
static void find_file(SourceFile *file, const char *path)
{
    for (const char *rest = path; rest && !file->lines; rest = strchr(rest, '/')) {
        file->name = rest += strspn(rest, "/");
        g_autofree char *text = read_within(report_options.source_folder, rest);

        if (text) {
            size_t mark = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;

            file->lines = g_strsplit(text + mark, "\n", -1);
            file->count = g_strv_length(file->lines);
            file->count -= file->count && !*file->lines[file->count - 1];
        }
    }
}

static const SourceFile *file_of(const SourceFrame *frame)
{
    static HashTable files;
    const char *path = frame->file[0] != '/' && frame->directory
                           ? text_format("%s/%s", frame->directory, frame->file)
                           : frame->file;
    SourceFile *file = HASH_NODE(SourceFile, files, (uintptr_t)path);

    if (!file->name)
        find_file(file, path);
    return file;
}

static json_object *shown_line(const char *line)
{
    g_autoptr(GString) shown = g_string_new(NULL);

    for (; *line && shown->len < LONGEST_LINE; line++) {
        if (*line == '\t')
            g_string_append_printf(shown, "%*s", (int)(TAB_WIDTH - shown->len % TAB_WIDTH), "");
        else
            g_string_append_c(shown, *line);
    }
    return json_text(g_strchomp(shown->str));
}

/* A standard library's file could only be found by mistake, as one of the user's of that name. */
void source_excerpt_add(json_object *row, SourceFrame *frame)
{
    if (!report_options.source_folder || !frame->file || !frame->line ||
        frame_has_role(frame, ROLE_LIBRARY))
        return;
    const SourceFile *file = file_of(frame);
    if (frame->line > file->count)
        return;

    unsigned first = frame->line > LINES_AROUND ? frame->line - LINES_AROUND : 1;
    json_object *source = json_add_object(row, "source");
    json_object *lines = json_add_array(source, "lines");
    json_set_text(source, "file", file->name);
    json_set_number(source, "first", first);
    json_set_number(source, "line", frame->line);
    for (unsigned line = first; line <= MIN(frame->line + LINES_AROUND, file->count); line++)
        json_object_array_add(lines, shown_line(file->lines[line - 1]));
}
