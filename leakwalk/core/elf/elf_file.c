#include "core/elf/elf_file.h"

#include "core/base/text.h"
#include "core/elf/build_id.h"
#include "core/saving/file_reading.h"

static bool read_at(const ElfFile *file, ULong offset, void *to, size_t size)
{
    return file->descriptor >= 0 && file_read_whole(file->descriptor, offset, to, size);
}

static bool is_wide(const ElfFile *file)
{
    return file->header.e_ident[EI_CLASS] == ELFCLASS64;
}

ElfFile elf_read_header(int descriptor)
{
    ElfFile file = {.descriptor = descriptor};
    Elf64_Ehdr *wide = &file.header;
    Elf32_Ehdr narrow;

    if (!read_at(&file, 0, wide, sizeof *wide) || memcmp(wide, ELFMAG, SELFMAG) != 0)
        return (ElfFile){.descriptor = descriptor};
    if (!is_wide(&file)) {
        memcpy(&narrow, wide, sizeof narrow);
        wide->e_entry = narrow.e_entry;
        wide->e_phoff = narrow.e_phoff;
        wide->e_shoff = narrow.e_shoff;
        wide->e_phnum = narrow.e_phnum;
        wide->e_shnum = narrow.e_shnum;
        wide->e_shstrndx = narrow.e_shstrndx;
    }
    return file;
}

const char *elf_target(const ElfFile *file)
{
    switch (file->header.e_machine) {
    case EM_X86_64:
        return is_wide(file) ? "amd64" : NULL;
    case EM_386:
        return "x86";
    case EM_ARM:
        return "arm";
    case EM_AARCH64:
        return is_wide(file) ? "arm64" : NULL;
    default:
        return NULL;
    }
}

static bool section_at(const ElfFile *file, unsigned index, Elf64_Shdr *section)
{
    ULong table = file->header.e_shoff;
    Elf32_Shdr n;

    if (index >= file->header.e_shnum)
        return false;
    if (is_wide(file))
        return read_at(file, table + index * sizeof *section, section, sizeof *section);
    if (!read_at(file, table + index * sizeof n, &n, sizeof n))
        return false;
    *section = (Elf64_Shdr){n.sh_name, n.sh_type, n.sh_flags, n.sh_addr,      n.sh_offset,
                            n.sh_size, n.sh_link, n.sh_info,  n.sh_addralign, n.sh_entsize};
    return true;
}

/* A core with more segments than the header can count has their number in its first section. */
bool elf_segment(const ElfFile *file, unsigned index, Elf64_Phdr *segment)
{
    ULong table = file->header.e_phoff;
    Elf64_Shdr first;
    Elf32_Phdr n;

    if (index >= file->header.e_phnum &&
        !(file->header.e_phnum == PN_XNUM && section_at(file, 0, &first) && index < first.sh_info))
        return false;
    if (is_wide(file))
        return read_at(file, table + index * sizeof *segment, segment, sizeof *segment);
    if (!read_at(file, table + index * sizeof n, &n, sizeof n))
        return false;
    *segment = (Elf64_Phdr){n.p_type,  n.p_flags,  n.p_offset, n.p_vaddr,
                            n.p_paddr, n.p_filesz, n.p_memsz,  n.p_align};
    return true;
}

/* In lasting memory, with a NUL after them. `size` becomes 0 unless the file has them all. */
static char *load(const ElfFile *file, ULong offset, uint64_t *size)
{
    enum { LARGEST = 1 << 30 };

    if (*size > LARGEST || !read_at(file, offset + *size - 1, &(char){0}, 1))
        *size = 0;

    char *bytes = platform_resize(NULL, *size + 1);

    if (!read_at(file, offset, bytes, *size))
        *size = 0;
    bytes[*size] = '\0';
    return bytes;
}

/* The strings that a section refers to. Their number of bytes goes to `size`. */
static char *load_strings(const ElfFile *file, unsigned index, uint64_t *size)
{
    Elf64_Shdr section = {0};

    section_at(file, index, &section);
    *size = section.sh_size;
    return load(file, section.sh_offset, size);
}

static bool find_section(const ElfFile *file, const char *name, Elf64_Shdr *section)
{
    uint64_t size;
    char *names = load_strings(file, file->header.e_shstrndx, &size);
    bool is_found = false;

    for (unsigned i = 0; !is_found && section_at(file, i, section); i++)
        is_found = section->sh_name < size && strcmp(names + section->sh_name, name) == 0;
    platform_release(names);
    return is_found;
}

bool elf_has_section(const ElfFile *file, const char *name)
{
    return find_section(file, name, &(Elf64_Shdr){0});
}

/* The program headers are there even where the section headers have been stripped. */
static const char *build_id_of(const ElfFile *file)
{
    const char *text = NULL;
    Elf64_Phdr segment;
    size_t size;

    for (unsigned i = 0; !text && elf_segment(file, i, &segment); i++) {
        if (segment.p_type != PT_NOTE)
            continue;

        uint8_t *notes = (uint8_t *)load(file, segment.p_offset, &segment.p_filesz);
        const uint8_t *id = build_id_in_notes(notes, segment.p_filesz, segment.p_align, &size);

        text = id ? text_hexadecimal(id, size) : NULL;
        platform_release(notes);
    }
    return text;
}

/* Adler-32. The sums of a piece this small cannot overflow. */
static unsigned checksum_of(const ElfFile *file, const Elf64_Shdr *section)
{
    enum { MODULUS = 65521 };
    uint8_t piece[4096];
    unsigned low = 1;
    unsigned high = 0;

    for (ULong done = 0; done < section->sh_size; done += sizeof piece) {
        size_t count = MIN(section->sh_size - done, sizeof piece);

        if (!read_at(file, section->sh_offset + done, piece, count))
            return 0;
        for (size_t i = 0; i < count; i++)
            high += low += piece[i];
        low %= MODULUS;
        high %= MODULUS;
    }
    return high << 16 | low;
}

/* A debug link is a name, padding, and then a checksum. */
ObjectIdentity elf_identity(const ElfFile *file)
{
    ObjectIdentity identity = {.build_id = build_id_of(file)};
    Elf64_Shdr section;

    if (find_section(file, ".gnu_debuglink", &section)) {
        char *link = load(file, section.sh_offset, &section.sh_size);

        if (section.sh_size > sizeof(unsigned)) {
            identity.debug_link = text_intern(link);
            memcpy(&identity.debug_link_crc, link + section.sh_size - sizeof(unsigned),
                   sizeof(unsigned));
        }
        platform_release(link);
    }
    if (!identity.build_id && find_section(file, ".text", &section))
        identity.text_checksum = checksum_of(file, &section);
    return identity;
}

Addr elf_bias(const ElfFile *file, const CodeObject *mapping)
{
    ULong mapped_end = mapping->file_offset + (mapping->end - mapping->start);
    Addr linked_distance = 0; /* How far above its file offset the linker put this code. */
    Elf64_Phdr segment;

    for (unsigned i = 0; elf_segment(file, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            segment.p_offset < mapped_end &&
            mapping->file_offset < segment.p_offset + segment.p_filesz)
            linked_distance = segment.p_vaddr - segment.p_offset;
    }
    return mapping->start - (Addr)mapping->file_offset - linked_distance;
}

const char *elf_loader(const ElfFile *file)
{
    const char *loader = NULL;
    Elf64_Phdr segment;

    for (unsigned i = 0; !loader && elf_segment(file, i, &segment); i++) {
        if (segment.p_type == PT_INTERP) {
            char *name = load(file, segment.p_offset, &segment.p_filesz);

            loader = text_intern(name);
            platform_release(name);
        }
    }
    return loader;
}

/* Each entry is two words: a tag, and here the offset of a name. */
const char *elf_dynamic_name(const ElfFile *file, int tag, const char *const *patterns)
{
    enum { LONGEST_NAME = 4096 };
    size_t word = is_wide(file) ? 8 : 4;
    const char *found = NULL;
    Elf64_Shdr section;
    Elf64_Shdr names;

    if (!find_section(file, ".dynamic", &section) || !section_at(file, section.sh_link, &names))
        return NULL;

    char *entries = load(file, section.sh_offset, &section.sh_size);

    for (size_t at = 0; !found && at + 2 * word <= section.sh_size; at += 2 * word) {
        const uint32_t *entry = (const uint32_t *)(entries + at);
        uint32_t offset = entry[word / 4];

        if ((int)entry[0] != tag || offset >= names.sh_size)
            continue;

        uint64_t size = MIN(names.sh_size - offset, LONGEST_NAME);
        char *name = load(file, names.sh_offset + offset, &size);

        found = text_matches_any(name, patterns) ? text_intern(name) : NULL;
        platform_release(name);
    }
    platform_release(entries);
    return found;
}

static Elf64_Sym symbol_in(const ElfFile *file, const char *entries, size_t index)
{
    if (is_wide(file))
        return ((const Elf64_Sym *)entries)[index];

    Elf32_Sym n = ((const Elf32_Sym *)entries)[index];

    return (Elf64_Sym){n.st_name, n.st_info, n.st_other, n.st_shndx, n.st_value, n.st_size};
}

Array *elf_symbols(const ElfFile *file)
{
    Array *symbols = NEW_ARRAY(ElfSymbol);
    Addr thumb_bit = file->header.e_machine == EM_ARM;
    Elf64_Shdr table;
    uint64_t size;

    if (!find_section(file, ".symtab", &table) && !find_section(file, ".dynsym", &table))
        return symbols;

    char *entries = load(file, table.sh_offset, &table.sh_size);
    const char *names = load_strings(file, table.sh_link, &size);

    for (size_t i = 0; i < table.sh_size / (is_wide(file) ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
         i++) {
        Elf64_Sym entry = symbol_in(file, entries, i);
        bool is_function = ELF64_ST_TYPE(entry.st_info) == STT_FUNC;

        if (entry.st_size && entry.st_shndx != SHN_UNDEF && entry.st_name < size &&
            (is_function || ELF64_ST_TYPE(entry.st_info) == STT_OBJECT))
            array_add(symbols, &(ElfSymbol){entry.st_value & ~(is_function ? thumb_bit : 0),
                                            entry.st_size, names + entry.st_name, is_function});
    }
    platform_release(entries);
    ARRAY_SORT_BY(ElfSymbol, symbols, start);
    return symbols;
}

const ElfSymbol *elf_symbol_at(const Array *symbols, Addr address)
{
    size_t above = ARRAY_COUNT_UP_TO(ElfSymbol, symbols, start, address);
    const ElfSymbol *symbol = above ? array_at(symbols, above - 1) : NULL;

    /* Of several names for one address, the shortest is the public one. */
    for (const ElfSymbol *other = symbol; above-- > 1 && (--other)->start == symbol->start;) {
        if (strlen(other->name) < strlen(symbol->name))
            symbol = other;
    }
    return symbol && address - symbol->start < symbol->size ? symbol : NULL;
}
