#include "native/code/elf_file.h"

#include "core/base/text.h"
#include "native/host/target.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

ElfFile elf_open(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    void *bytes = MAP_FAILED;

    if (descriptor < 0)
        return (ElfFile){0};
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    return bytes == MAP_FAILED ? (ElfFile){0} : (ElfFile){bytes, status.st_size};
}

void elf_close(ElfFile file)
{
    if (file.bytes)
        munmap((void *)file.bytes, file.size);
}

const void *elf_bytes(ElfFile file, ULong offset, ULong size)
{
    return file.bytes && offset <= file.size && size <= file.size - offset ? file.bytes + offset
                                                                           : NULL;
}

static const ElfW(Ehdr) * header_of(ElfFile file)
{
    const ElfW(Ehdr) *header = elf_bytes(file, 0, sizeof *header);

    return header && memcmp(header, ELFMAG, SELFMAG) == 0 &&
                   header->e_ident[EI_CLASS] == sizeof(Addr) / 4
               ? header
               : NULL;
}

const ElfW(Phdr) * elf_segment(ElfFile file, unsigned index)
{
    const ElfW(Ehdr) *header = header_of(file);

    return header && index < header->e_phnum
               ? elf_bytes(file, header->e_phoff + index * sizeof(ElfW(Phdr)), sizeof(ElfW(Phdr)))
               : NULL;
}

static const ElfW(Shdr) * section_at(ElfFile file, unsigned index)
{
    const ElfW(Ehdr) *header = header_of(file);

    return header && index < header->e_shnum
               ? elf_bytes(file, header->e_shoff + index * sizeof(ElfW(Shdr)), sizeof(ElfW(Shdr)))
               : NULL;
}

static const void *contents(ElfFile file, const ElfW(Shdr) * section)
{
    return section ? elf_bytes(file, section->sh_offset, section->sh_size) : NULL;
}

/* Empty if there is none. */
static const char *string_at(ElfFile file, unsigned table, ULong offset)
{
    const ElfW(Shdr) *section = section_at(file, table);
    const char *strings = contents(file, section);

    return strings && offset < section->sh_size && !strings[section->sh_size - 1] ? strings + offset
                                                                                  : "";
}

/* NULL unless its contents are in the file. */
static const ElfW(Shdr) * section_named(ElfFile file, const char *name)
{
    const ElfW(Shdr) * section;

    for (unsigned i = 0; (section = section_at(file, i)); i++) {
        if (strcmp(string_at(file, header_of(file)->e_shstrndx, section->sh_name), name) == 0)
            return contents(file, section) ? section : NULL;
    }
    return NULL;
}

static const char *build_id_in(ElfFile file, const ElfW(Phdr) * notes)
{
    Addr unit = notes->p_align == 8 ? 8 : 4;
    const ElfW(Nhdr) * note;

    for (Addr at = notes->p_offset; at - notes->p_offset < notes->p_filesz &&
                                    (note = elf_bytes(file, at, sizeof *note + 4));) {
        Addr start = ROUND_UP(at + sizeof *note + note->n_namesz, unit);
        const uint8_t *id = elf_bytes(file, start, note->n_descsz);

        if (!id || start <= at)
            break;
        if (note->n_type == NT_GNU_BUILD_ID && memcmp(note + 1, ELF_NOTE_GNU, 4) == 0)
            return text_hexadecimal(id, note->n_descsz);
        at = ROUND_UP(start + note->n_descsz, unit);
    }
    return NULL;
}

static unsigned adler32(const uint8_t *bytes, size_t count)
{
    enum { MODULUS = 65521 };
    unsigned low = 1;
    unsigned high = 0;

    for (size_t i = 0; i < count; i++) {
        low = (low + bytes[i]) % MODULUS;
        high = (high + low) % MODULUS;
    }
    return high << 16 | low;
}

ObjectIdentity elf_identity(ElfFile file)
{
    const ElfW(Shdr) *link = section_named(file, ".gnu_debuglink");
    const ElfW(Shdr) *text = section_named(file, ".text");
    const ElfW(Phdr) * segment;
    ObjectIdentity identity = {0};

    for (unsigned i = 0; !identity.build_id && (segment = elf_segment(file, i)); i++)
        identity.build_id = segment->p_type == PT_NOTE ? build_id_in(file, segment) : NULL;
    if (link && link->sh_size > sizeof(unsigned)) {
        const char *name = contents(file, link);
        size_t room = link->sh_size - sizeof(unsigned);

        identity.debug_link = text_intern_part(name, strnlen(name, room));
        memcpy(&identity.debug_link_crc, name + room, sizeof(unsigned));
    }
    if (text && !identity.build_id)
        identity.text_checksum = adler32(contents(file, text), text->sh_size);
    return identity;
}

/* The first of the dynamic section's names with this tag that fits, or NULL. */
static const char *dynamic_name(ElfFile file, int tag, const char *const *patterns)
{
    const ElfW(Shdr) *section = section_named(file, ".dynamic");
    const ElfW(Dyn) *entries = contents(file, section);

    for (size_t i = 0; section && i < section->sh_size / sizeof *entries; i++) {
        const char *name = string_at(file, section->sh_link, entries[i].d_un.d_val);

        if (entries[i].d_tag == tag && text_matches_any(name, patterns))
            return text_intern(name);
    }
    return NULL;
}

bool elf_needs_any(ElfFile file, const char *const *patterns)
{
    return dynamic_name(file, DT_NEEDED, patterns) != NULL;
}

const char *elf_soname(ElfFile file)
{
    return dynamic_name(file, DT_SONAME, (const char *[]){"?*", NULL});
}

Array *elf_symbols(ElfFile file)
{
    const ElfW(Shdr) *table = section_named(file, ".symtab") ?: section_named(file, ".dynsym");
    const ElfW(Sym) *entries = contents(file, table);
    Array *symbols = NEW_ARRAY(ElfSymbol);

    for (size_t i = 0; table && i < table->sh_size / sizeof *entries; i++) {
        const ElfW(Sym) *entry = &entries[i];
        bool is_function = ELF32_ST_TYPE(entry->st_info) == STT_FUNC;

        if (entry->st_size && entry->st_shndx != SHN_UNDEF &&
            (is_function || ELF32_ST_TYPE(entry->st_info) == STT_OBJECT))
            array_add(symbols,
                      &(ElfSymbol){entry->st_value & ~(is_function ? THUMB_BIT : 0), entry->st_size,
                                   string_at(file, table->sh_link, entry->st_name), is_function});
    }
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
