#include "report/symbols/debug_files.h"

#include "core/base/text.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>
#include <zlib.h>

DebugPlaces debug_places;

/* NULL unless it is an ELF file. Its descriptor is closed, since a program may have a thousand. */
static Elf *open_elf(const char *path)
{
    int descriptor = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY) : -1;

    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0) {
        elf_end(elf);
        elf = NULL;
    }
    close(descriptor);
    return elf;
}

static const char *build_id_of(Elf *elf)
{
    const void *bytes;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);

    return length > 0 ? text_hexadecimal(bytes, length) : NULL;
}

static unsigned text_checksum_of(Elf *elf)
{
    size_t names = 0;
    GElf_Shdr header;

    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            g_strcmp0(elf_strptr(elf, names, header.sh_name), ".text"))
            continue;
        const Elf_Data *text = elf_rawdata(section, NULL);
        return text && text->d_buf ? adler32_z(adler32(0, NULL, 0), text->d_buf, text->d_size) : 0;
    }
    return 0;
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
        Elf *elf = open_elf(path);

        if (elf)
            array_add(files, &(KnownFile){text_intern(path), build_id_of(elf)});
        else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            add_elf_files(files, path);
        elf_end(elf);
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

static bool has_symbol_table(Elf *elf)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
            return true;
    }
    return false;
}

/* Takes the paths. */
static void try_paths(DebugFile *best, GPtrArray *paths, const ObjectIdentity *identity,
                      bool are_named)
{
    for (guint i = 0; i < paths->len && !best->dwarf; i++) {
        Elf *elf = open_elf(paths->pdata[i]);

        if (elf && !is_same_build(elf, identity)) {
            if (are_named)
                g_ptr_array_add(best->refused, paths->pdata[i]);
        } else if (elf && ((best->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL)) ||
                           (!best->elf && has_symbol_table(elf)))) {
            best->elf = elf;
            continue;
        }
        elf_end(elf);
    }
    g_ptr_array_unref(paths);
}

static DebugFile find(const char *path, const ObjectIdentity *identity)
{
    DebugFile best = {.refused = g_ptr_array_new()};

    try_paths(&best, usual_paths(path, identity), identity, true);
    if (!best.dwarf)
        try_paths(&best, other_paths(identity), identity, false);
    return best;
}

/* dwz moves what several debug files share to one more, which libdw seeks only under this machine's
 * root. */
static void add_shared_part(Dwarf *dwarf)
{
    const char *path;
    const void *bytes;
    ssize_t length = dwelf_dwarf_gnu_debugaltlink(dwarf, &path, &bytes);

    if (length <= 0)
        return;
    DebugFile shared = find(path, &(ObjectIdentity){.build_id = text_hexadecimal(bytes, length)});
    if (shared.dwarf)
        dwarf_setalt(dwarf, shared.dwarf);
    g_ptr_array_unref(shared.refused);
}

DebugFile debug_file_find(const char *path, const ObjectIdentity *identity)
{
    DebugFile file = find(path, identity);

    if (file.dwarf)
        add_shared_part(file.dwarf);
    return file;
}
