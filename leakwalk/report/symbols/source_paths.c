#include "report/symbols/source_paths.h"

#include "core/blame/rules.h"
#include "core/options/report_options.h"
#include "report/host/host.h"

#include <stdlib.h>

typedef struct {
    HashNode node; /* Keyed by the path in debug info. */
    const char *in_tree;
    bool was_sought;
} SourceFile;

static const char *whole_path(const SourceFrame *frame)
{
    const char *path = frame->file[0] != '/' && frame->directory
                           ? text_format("%s/%s", frame->directory, frame->file)
                           : frame->file;
    g_autofree char *tidy = *path == '/' ? g_canonicalize_filename(path, NULL) : NULL;

    return tidy ? text_intern(tidy) : path;
}

/* Links and ".." are followed first, so that neither leads out of the folder. */
static const char *within(const char *top, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    size_t length = top[1] ? strlen(top) : 0;

    return real && g_str_has_prefix(real, top) && real[length] == '/' &&
                   g_file_test(real, G_FILE_TEST_IS_REGULAR)
               ? text_intern(real + length + 1)
               : NULL;
}

/* The build may have been somewhere else, so this takes the longest ending of the path that is
 * there. A system's file could only be found so by mistake, as one of the user's of that name. */
static const char *find(const char *path, bool is_systems)
{
    g_autofree char *top = realpath(report_options.source_folder, NULL);
    const char *found = top && *path == '/' ? within(top, path) : NULL;

    for (const char *rest = path; top && rest && !found && !is_systems; rest = strchr(rest, '/')) {
        g_autofree char *joined = g_build_filename(top, rest += strspn(rest, "/"), NULL);

        found = within(top, joined);
    }
    return found;
}

const char *source_path_in_tree(SourceFrame *frame)
{
    static HashTable files;

    if (!report_options.source_folder || !frame->file || !frame->line)
        return NULL;
    const char *path = whole_path(frame);
    SourceFile *file = HASH_NODE(SourceFile, files, (uintptr_t)path);

    if (!file->was_sought)
        file->in_tree = find(path, frame_has_role(frame, ROLE_LIBRARY) ||
                                       text_starts_with(path, "/usr/include/"));
    file->was_sought = true;
    return file->in_tree;
}

const char *source_path(SourceFrame *frame)
{
    return frame->file && frame->line ? source_path_in_tree(frame) ?: whole_path(frame) : NULL;
}
