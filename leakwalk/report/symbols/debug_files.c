#include "report/symbols/debug_files.h"

#include "core/base/text.h"
#include "report/symbols/complaints.h"
#include "report/symbols/elf_sections.h"
#include "report/symbols/units.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

DebugPlaces debug_places;

/* dwz moves what several debug files share to one more, and each has a link to that. */
typedef struct {
    const char *path, *id; /* NULL if there is no link. */
} SharedLink;

/* DWARF 5's form of the link, which the shared file has too, in place of a build id. It holds a
 * version, whether this is the shared file, a path, the id's length and the id. */
static SharedLink supplement_link(Elf *elf, bool of_shared_file)
{
    enum { PATH_AT = 3 };
    const Elf_Data *data = elf_section(elf, ".debug_sup");
    const guint8 *bytes = data && data->d_size > PATH_AT ? data->d_buf : NULL;

    if (!bytes || bytes[PATH_AT - 1] != of_shared_file)
        return (SharedLink){0};
    size_t id_at = PATH_AT + strnlen((const char *)bytes + PATH_AT, data->d_size - PATH_AT) + 2;
    if (id_at > data->d_size)
        return (SharedLink){0};
    return (SharedLink){(const char *)bytes + PATH_AT,
                        text_hexadecimal(bytes + id_at, data->d_size - id_at)};
}

static const char *build_id_of(Elf *elf)
{
    const void *bytes;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);

    return length > 0 ? text_hexadecimal(bytes, length) : supplement_link(elf, true).id;
}

static unsigned text_checksum_of(Elf *elf)
{
    const Elf_Data *text = elf_section(elf, ".text");

    return text ? adler32_z(adler32(0, NULL, 0), text->d_buf, text->d_size) : 0;
}

static bool is_same_build(Elf *elf, const ObjectIdentity *identity)
{
    size_t size;
    const Bytef *bytes = (const Bytef *)elf_rawfile(elf, &size);

    if (identity->build_id)
        return build_id_of(elf) == identity->build_id;
    return (identity->text_checksum && text_checksum_of(elf) == identity->text_checksum) ||
           (identity->debug_link && crc32_z(0, bytes, size) == identity->debug_link_crc);
}

static void add_path(GPtrArray *paths, const char *folder, const char *middle, const char *name)
{
    g_autofree char *path = g_build_filename(folder, middle, name, NULL);

    if (name && !g_ptr_array_find(paths, text_intern(path), NULL))
        g_ptr_array_add(paths, (void *)text_intern(path));
}

static void add_paths_in(GPtrArray *paths, const char *folder, const char *object,
                         const ObjectIdentity *identity)
{
    g_autofree char *own_folder = g_path_get_dirname(object);
    const char *name = text_file_name(object);
    const char *names[] = {identity->debug_link, text_format("%s.debug", name), name};

    if (identity->build_id && strlen(identity->build_id) > 2)
        add_path(paths, folder, ".build-id",
                 text_format("%.2s/%s.debug", identity->build_id, identity->build_id + 2));
    for (unsigned i = 0; i < COUNT_OF(names); i++) {
        add_path(paths, folder, own_folder, names[i]);
        add_path(paths, folder, text_format("%s/.debug", own_folder), names[i]);
        add_path(paths, folder, "", names[i]);
    }
}

/* Where gdb, the distributions and Yocto put them. */
static GPtrArray *usual_paths(const char *object, const ObjectIdentity *identity)
{
    const char *root = debug_places.sysroot ?: "/";
    GPtrArray *paths = g_ptr_array_new();

    for (size_t i = 0; i < array_size(debug_places.folders); i++)
        add_paths_in(paths, *ARRAY_AT(char *, debug_places.folders, i), object, identity);
    add_paths_in(paths, text_format("%s/usr/lib/debug", debug_places.sysroot ?: ""), object,
                 identity);
    add_paths_in(paths, root, object, identity);
    if (debug_places.open_file)
        g_ptr_array_add(paths, (void *)debug_places.open_file);
    return paths;
}

typedef struct {
    const char *path, *build_id;
} KnownFile;

/* The recursion is as deep as the folders, and follows no link to one. */
static void add_elf_files(Array *files, const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        ElfFile file = elf_file_open(path);

        if (file.elf)
            array_add(files, &(KnownFile){text_intern(path), build_id_of(file.elf)});
        else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            add_elf_files(files, path);
        elf_file_close(&file);
    }
}

/* Under any name, anywhere in the user's folders. */
static GPtrArray *other_paths(const ObjectIdentity *identity)
{
    static Array *files;
    GPtrArray *paths = g_ptr_array_new();

    if (!files) {
        files = NEW_ARRAY(KnownFile);
        for (size_t i = 0; i < array_size(debug_places.folders); i++)
            add_elf_files(files, *ARRAY_AT(char *, debug_places.folders, i));
    }
    for (guint i = 0; i < files->count; i++) {
        if (ARRAY_AT(KnownFile, files, i)->build_id == identity->build_id)
            g_ptr_array_add(paths, (void *)ARRAY_AT(KnownFile, files, i)->path);
    }
    return paths;
}

/* It is loaded only now, since its thirty libraries take longer to link than a short run lasts.
 * Gives a descriptor, or a negative errno. */
static int ask_servers(const char *build_id, char **path)
{
    static debuginfod_client *client;
    void *library = dlopen("libdebuginfod.so.1", RTLD_LAZY);

    if (!library)
        return -ELIBACC;

    typeof(debuginfod_begin) *begin = dlsym(library, "debuginfod_begin");
    typeof(debuginfod_find_debuginfo) *find = dlsym(library, "debuginfod_find_debuginfo");

    client = client ?: begin();
    return client ? find(client, (const guchar *)build_id, 0, path) : -ENOMEM;
}

/* The client keeps what it fetches in a cache of its own. */
static GPtrArray *fetched_paths(DebugFile *best, const char *object, const char *build_id)
{
    const char *servers = g_getenv(DEBUGINFOD_URLS_ENV_VAR);
    GPtrArray *paths = g_ptr_array_new();
    char *path;

    if (!build_id || !servers || !*servers)
        return paths;
    int result = ask_servers(build_id, &path);
    if (result < 0) {
        const char *reason = result == -ENOENT    ? "no server has one"
                             : result == -ELIBACC ? "libdebuginfod.so.1 is not installed"
                                                  : g_strerror(-result);

        g_ptr_array_add(best->notes,
                        (void *)text_format("debuginfod gave no file for %s: %s", object, reason));
        return paths;
    }
    g_ptr_array_add(paths, (void *)text_intern(path));
    free(path);
    close(result);
    return paths;
}

/* Gives whether the file has more to offer than the best so far, which it then becomes. */
static bool take_if_better(DebugFile *best, const ElfFile *file)
{
    const char *problem = NULL;
    Elf *mini = NULL;
    bool is_better =
        !debug_places.leaves_out_dwarf && (best->dwarf = elf_file_dwarf(file, &problem));

    if (!is_better && elf_has_symbol_table(file->elf))
        is_better = !best->elf || best->mini;
    else if (!is_better && !best->elf)
        is_better = (mini = elf_mini_debug_info(file->elf, &problem));
    if (problem)
        complain(text_format("cannot read the debug info of %s: %s; get a sound copy of the file",
                             file->path, problem));
    if (is_better) {
        best->path = file->path;
        best->elf = file->elf;
        best->mini = mini;
    }
    return is_better;
}

/* Takes the paths. */
static void try_paths(DebugFile *best, GPtrArray *paths, const ObjectIdentity *identity,
                      bool are_named)
{
    for (guint i = 0; i < paths->len && !best->dwarf; i++) {
        ElfFile file = elf_file_open(paths->pdata[i]);

        if (file.elf && !is_same_build(file.elf, identity)) {
            if (are_named)
                g_ptr_array_add(best->notes, (void *)text_format(
                                                 "refused %s: it is of another build", file.path));
        } else if (file.elf && take_if_better(best, &file)) {
            elf_file_detach(&file);
            continue;
        }
        elf_file_close(&file);
    }
    g_ptr_array_unref(paths);
}

static DebugFile find(const char *path, const ObjectIdentity *identity)
{
    DebugFile best = {.notes = g_ptr_array_new()};

    try_paths(&best, usual_paths(path, identity), identity, true);
    if (!best.dwarf)
        try_paths(&best, other_paths(identity), identity, false);
    if (!best.dwarf)
        try_paths(&best, fetched_paths(&best, path, identity->build_id), identity, true);
    if (best.dwarf)
        units_name_file(best.dwarf, best.path);
    return best;
}

static SharedLink shared_link(const DebugFile *file)
{
    const char *path;
    const void *bytes;
    ssize_t length = dwelf_dwarf_gnu_debugaltlink(file->dwarf, &path, &bytes);

    return length > 0 ? (SharedLink){path, text_hexadecimal(bytes, length)}
                      : supplement_link(file->elf, false);
}

/* libdw would seek it only under this machine's root, and take one of any build. */
static void add_shared_part(DebugFile *file)
{
    SharedLink link = shared_link(file);

    if (!link.path)
        return;
    g_autofree char *real_path = realpath(file->path, NULL);
    g_autofree char *folder = g_path_get_dirname(real_path ?: file->path);
    g_autofree char *path = g_canonicalize_filename(link.path, folder);
    ObjectIdentity identity = {.build_id = link.id};
    DebugFile shared = {.notes = g_ptr_array_new()};
    GPtrArray *linked = g_ptr_array_new();

    add_path(linked, "/", "", path);
    try_paths(&shared, linked, &identity, true);
    if (!shared.dwarf) {
        g_ptr_array_unref(shared.notes);
        shared = find(path, &identity);
    }
    dwarf_setalt(file->dwarf, shared.dwarf);
    if (!shared.dwarf) {
        Elf_Data *section = elf_section(file->elf, ".gnu_debugaltlink");

        if (section)
            section->d_size = 0;
        file->lacks_shared_part = true;
        debug_file_explain(&shared);
        complain(
            text_format("cannot find %s (id %s), the part that dwz took out of %s; put it "
                        "there or under a --debug-dir. Without it inlined functions lack names",
                        path, link.id, file->path));
    }
    g_ptr_array_unref(shared.notes);
}

DebugFile debug_file_find(const char *path, const ObjectIdentity *identity)
{
    DebugFile file = find(path, identity);

    if (file.dwarf)
        add_shared_part(&file);
    return file;
}

void debug_file_explain(const DebugFile *file)
{
    for (guint i = 0; file->notes && i < file->notes->len; i++)
        complain(file->notes->pdata[i]);
}
