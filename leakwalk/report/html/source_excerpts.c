#include "report/html/source_excerpts.h"

#include "report/options/options.h"
#include "report/symbols/source_paths.h"

enum { LINES_AROUND = 5, LONGEST_LINE = 300, TAB_WIDTH = 8 };

typedef struct {
    HashNode node; /* Keyed by its path in the source tree. */
    char **lines;  /* NULL until it is read. */
    unsigned count;
} SourceFile;

static const SourceFile *file_named(const char *name)
{
    static HashTable files;
    SourceFile *file = HASH_NODE(SourceFile, files, (uintptr_t)name);
    g_autofree char *path = g_build_filename(report_options.source_folder, name, NULL);
    g_autofree char *text = NULL;

    if (!file->lines && g_file_get_contents(path, &text, NULL, NULL)) {
        size_t mark = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;

        file->lines = g_strsplit(text + mark, "\n", -1);
        file->count = g_strv_length(file->lines);
        file->count -= file->count && !*file->lines[file->count - 1];
    }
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

void source_excerpt_add(json_object *row, SourceFrame *frame)
{
    const char *name = source_path_in_tree(frame);
    const SourceFile *file = name ? file_named(name) : NULL;

    if (!file || frame->line > file->count)
        return;

    unsigned first = frame->line > LINES_AROUND ? frame->line - LINES_AROUND : 1;
    json_object *source = json_add_object(row, "source");
    json_object *lines = json_add_array(source, "lines");
    json_set_text(source, "file", name);
    json_set_number(source, "first", first);
    json_set_number(source, "line", frame->line);
    for (unsigned line = first; line <= MIN(frame->line + LINES_AROUND, file->count); line++)
        json_object_array_add(lines, shown_line(file->lines[line - 1]));
}
