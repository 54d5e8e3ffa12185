#include "report/symbols/elf_sections.h"

#include "core/base/dwarf_quirks.h"

#include <dwarf.h>
#include <fcntl.h>
#include <gelf.h>
#include <lzma.h>
#include <unistd.h>
#include <zstd.h>

ElfFile elf_file_open(const char *path)
{
    ElfFile file = {path, NULL,
                    g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY) : -1};

    elf_version(EV_CURRENT);
    if (file.descriptor >= 0)
        file.elf = elf_begin(file.descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (elf_kind(file.elf) != ELF_K_ELF)
        elf_file_close(&file);
    return file;
}

void elf_file_detach(ElfFile *file)
{
    elf_cntl(file->elf, ELF_C_FDREAD);
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

void elf_file_close(ElfFile *file)
{
    elf_end(file->elf);
    file->elf = NULL;
    elf_file_detach(file);
}

static const char *name_of(Elf *elf, Elf_Scn *section)
{
    size_t names = 0;
    GElf_Shdr header;

    elf_getshdrstrndx(elf, &names);
    return gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) ?: "" : "";
}

Elf_Data *elf_section(Elf *elf, const char *name)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        Elf_Data *data = strcmp(name_of(elf, section), name) ? NULL : elf_getdata(section, NULL);

        if (data && data->d_buf)
            return data;
    }
    return NULL;
}

bool elf_has_symbol_table(Elf *elf)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
            return true;
    }
    return false;
}

enum { COMPRESSED_WITH_ZSTD = 2 }; /* Older C libraries do not name it. */

bool elf_has_zstd(Elf *elf)
{
    GElf_Chdr compression;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getchdr(section, &compression) && compression.ch_type == COMPRESSED_WITH_ZSTD)
            return true;
    }
    return false;
}

/* libelf does this only from 0.189 on, and only if it was built to. Gives what went wrong. */
static const char *expand_zstd(Elf *elf, Elf_Scn *section, size_t size)
{
    size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    Elf_Data *data = elf_getdata(section, NULL);
    g_autofree void *bytes = g_try_malloc(size);
    GElf_Shdr header;

    if (!bytes)
        return "there is no memory for the size that it claims";
    size = ZSTD_decompress(bytes, size, (char *)data->d_buf + skipped, data->d_size - skipped);
    if (ZSTD_isError(size))
        return ZSTD_getErrorName(size);
    data->d_buf = g_steal_pointer(&bytes);
    data->d_size = size;
    data->d_type = ELF_T_BYTE;
    gelf_getshdr(section, &header);
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    header.sh_size = size;
    return gelf_update_shdr(section, &header) ? NULL : elf_errmsg(-1);
}

/* libdw would pass over a section that it cannot expand in silence. Gives what went wrong. */
static const char *expand_sections(Elf *elf)
{
    GElf_Chdr compression;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name = name_of(elf, section);
        const char *problem = NULL;

        if (text_starts_with(name, ".zdebug_"))
            problem = elf_compress_gnu(section, 0, 0) < 0 ? elf_errmsg(-1) : NULL;
        else if (!gelf_getchdr(section, &compression))
            continue;
        else if (compression.ch_type == COMPRESSED_WITH_ZSTD)
            problem = expand_zstd(elf, section, compression.ch_size);
        else if (elf_compress(section, 0, 0) < 0)
            problem = elf_errmsg(-1);
        if (problem)
            return text_format("%s cannot be expanded: %s", name, problem);
    }
    return NULL;
}

/* Gives whether there were any. Free Pascal's are neither 64-bit DWARF nor big-endian. */
static bool repair_line_tables(const Elf_Data *tables)
{
    bool any = false;
    guint32 length;

    for (guint64 at = 0; tables && at + sizeof length + LINE_HEADER_BYTES <= tables->d_size;
         at += sizeof length + (guint64)length) {
        guint8 *table = (guint8 *)tables->d_buf + at;

        memcpy(&length, table, sizeof length);
        if (line_table_is_really_version_3(table + sizeof length)) {
            table[sizeof length] = 3;
            any = true;
        }
    }
    return any;
}

/* Their units are of version 3 too, by the form in which they point to the table. */
static void repair_units(Elf *elf)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_Attribute table;
    Dwarf_Half version;
    Dwarf_Die top;

    for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, &version, NULL, &top, NULL);) {
        if (version == 4 && dwarf_attr(&top, DW_AT_stmt_list, &table) &&
            table.form == DW_FORM_data4)
            ((guint8 *)top.addr - dwarf_cuoffset(&top))[sizeof(guint32)] = 3;
    }
    dwarf_end(dwarf);
}

Dwarf *elf_file_dwarf(const ElfFile *file, const char **problem)
{
    if (!elf_section(file->elf, ".debug_info") && !elf_section(file->elf, ".zdebug_info"))
        return NULL;
    if ((*problem = expand_sections(file->elf)))
        return NULL;
    if (repair_line_tables(elf_section(file->elf, ".debug_line")))
        repair_units(file->elf);

    Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    *problem = dwarf ? NULL : dwarf_errmsg(-1);
    return dwarf;
}

Elf *elf_mini_debug_info(Elf *elf, const char **problem)
{
    const Elf_Data *packed = elf_section(elf, ".gnu_debugdata");
    lzma_stream stream = LZMA_STREAM_INIT;
    guint8 piece[1 << 16];

    if (!packed)
        return NULL;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    lzma_ret status = lzma_stream_decoder(&stream, UINT64_MAX, 0);
    stream.next_in = packed->d_buf;
    stream.avail_in = packed->d_size;
    while (status == LZMA_OK && bytes->len < G_MAXINT) {
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        status = lzma_code(&stream, LZMA_FINISH);
        g_byte_array_append(bytes, piece, sizeof piece - stream.avail_out);
    }
    lzma_end(&stream);

    Elf *inner = status == LZMA_STREAM_END ? elf_memory((char *)bytes->data, bytes->len) : NULL;
    if (elf_kind(inner) == ELF_K_ELF) {
        g_byte_array_ref(bytes); /* The Elf is made of them. */
        return inner;
    }
    elf_end(inner);
    *problem = ".gnu_debugdata is not an ELF file packed with xz";
    return NULL;
}
