#include "valgrind/code/elf_file.h"

#include "core/base/text.h"

#include <link.h>

typedef struct {
    Int descriptor;
    ElfW(Ehdr) header; /* Zeros if the file is not ELF. */
} ElfFile;

static Bool read_at(const ElfFile *file, ULong offset, void *buffer, SizeT size)
{
    return VG_(lseek)(file->descriptor, (Off64T)offset, VKI_SEEK_SET) == (Off64T)offset &&
           VG_(read)(file->descriptor, buffer, (Int)size) == (Int)size;
}

static ElfFile read_header(Int descriptor)
{
    ElfFile file = {.descriptor = descriptor};

    if (read_at(&file, 0, &file.header, sizeof file.header) &&
        VG_(memcmp)(&file.header, ELFMAG, SELFMAG) == 0)
        return file;
    return (ElfFile){.descriptor = descriptor};
}

static Bool read_segment(const ElfFile *file, UInt index, ElfW(Phdr) * segment)
{
    return index < file->header.e_phnum &&
           read_at(file, file->header.e_phoff + index * sizeof *segment, segment, sizeof *segment);
}

static Bool read_section(const ElfFile *file, UInt index, ElfW(Shdr) * section)
{
    return index < file->header.e_shnum &&
           read_at(file, file->header.e_shoff + index * sizeof *section, section, sizeof *section);
}

static Bool find_section(const ElfFile *file, const HChar *name, ElfW(Shdr) * section)
{
    HChar found[32];
    ElfW(Shdr) names;

    if (!read_section(file, file->header.e_shstrndx, &names))
        return False;
    for (UInt i = 0; read_section(file, i, section); i++) {
        if (read_at(file, names.sh_offset + section->sh_name, found, VG_(strlen)(name) + 1) &&
            VG_(memcmp)(found, name, VG_(strlen)(name) + 1) == 0)
            return True;
    }
    return False;
}

Bool elf_file_has_section(Int file, const HChar *name)
{
    ElfFile elf = read_header(file);

    return find_section(&elf, name, &(ElfW(Shdr)){0});
}

static const HChar *build_id_in(const ElfFile *file, const ElfW(Phdr) * notes)
{
    struct {
        ElfW(Nhdr) header;
        HChar owner[sizeof ELF_NOTE_GNU];
    } note;
    UChar bytes[64];
    ULong alignment = notes->p_align == 8 ? 8 : 4;

    for (ULong at = notes->p_offset;
         at < notes->p_offset + notes->p_filesz && read_at(file, at, &note, sizeof note);) {
        ULong content =
            (at + sizeof note.header + note.header.n_namesz + alignment - 1) & -alignment;
        UInt length = note.header.n_descsz;

        if (note.header.n_type == NT_GNU_BUILD_ID && length <= sizeof bytes &&
            VG_(memcmp)(note.owner, ELF_NOTE_GNU, sizeof note.owner) == 0 &&
            read_at(file, content, bytes, length))
            return text_hexadecimal(bytes, length);
        at = (content + length + alignment - 1) & -alignment;
    }
    return NULL;
}

/* The program headers are there even where the section headers have been stripped. */
static void read_segments(const ElfFile *file, CodeObject *object, const NSegment *mapping)
{
    ULong mapped_end = mapping->offset + (mapping->end - mapping->start);
    Addr linked_distance = 0; /* How far above its file offset the linker put this code. */
    ElfW(Phdr) segment;

    for (UInt i = 0; read_segment(file, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            segment.p_offset <= mapped_end &&
            (ULong)mapping->offset < (ULong)segment.p_offset + segment.p_filesz)
            linked_distance = segment.p_vaddr - segment.p_offset;
        if (segment.p_type == PT_NOTE && !object->identity.build_id)
            object->identity.build_id = build_id_in(file, &segment);
    }
    object->bias = mapping->start - (Addr)mapping->offset - linked_distance;
}

/* The section holds a name, padding, and then the checksum. */
static void read_debug_link(const ElfFile *file, ObjectIdentity *identity)
{
    HChar link[512] = {0};
    ElfW(Shdr) section;

    if (find_section(file, ".gnu_debuglink", &section) && section.sh_size > sizeof(UInt) &&
        section.sh_size < sizeof link && read_at(file, section.sh_offset, link, section.sh_size)) {
        identity->debug_link = text_intern(link);
        VG_(memcpy)(&identity->debug_link_crc, link + section.sh_size - sizeof(UInt), sizeof(UInt));
    }
}

static UInt text_checksum(const ElfFile *file)
{
    UChar piece[16384];
    ElfW(Shdr) text;
    UInt sum = VG_(adler32)(0, NULL, 0);

    if (!find_section(file, ".text", &text))
        return 0;
    for (ULong done = 0; done < text.sh_size; done += sizeof piece) {
        UInt length = MIN(text.sh_size - done, sizeof piece);

        if (!read_at(file, text.sh_offset + done, piece, length))
            return 0;
        sum = VG_(adler32)(sum, piece, length);
    }
    return sum;
}

void elf_file_describe(CodeObject *object, const NSegment *mapping)
{
    ElfFile file = read_header(VG_(fd_open)(object->path, VKI_O_RDONLY, 0));

    read_segments(&file, object, mapping);
    read_debug_link(&file, &object->identity);
    if (!object->identity.build_id)
        object->identity.text_checksum = text_checksum(&file);
    if (file.descriptor >= 0)
        VG_(close)(file.descriptor);
}
