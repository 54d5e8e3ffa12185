#include "native/shared/dynamic.h"

#include <string.h>

bool dynamic_peek_here(void *to, Addr from, size_t size)
{
    memcpy(to, (const void *)from, size);
    return true;
}

Addr dynamic_number(const Dynamic *object, long tag)
{
    ElfW(Dyn) entry;

    for (Addr at = object->section; object->peek(&entry, at, sizeof entry); at += sizeof entry) {
        if (entry.d_tag == tag || entry.d_tag == DT_NULL)
            return entry.d_tag == tag ? entry.d_un.d_val : 0;
    }
    return 0;
}

/* The loader adds the bias in place, unless the section is read-only, as the vDSO's is. */
Addr dynamic_address(const Dynamic *object, long tag)
{
    Addr address = dynamic_number(object, tag);

    return address && address < object->bias ? address + object->bias : address;
}

/* A GNU hash table. Each bucket has the index of its first symbol, or 0. Each symbol has a link,
 * which is its hash, but for the lowest bit: that ends the bucket. */
typedef struct {
    uint32_t bucket_count;
    Addr buckets, links;
} Hashes;

static bool read_hashes(const Dynamic *object, Hashes *hashes)
{
    Addr table = dynamic_address(object, DT_GNU_HASH);
    struct {
        uint32_t buckets, first_symbol, filter_words, shift;
    } header;

    if (!table || !object->peek(&header, table, sizeof header))
        return false;
    hashes->bucket_count = header.buckets;
    hashes->buckets = table + sizeof header + header.filter_words * sizeof(Addr);
    hashes->links = hashes->buckets + 4 * (header.buckets - (Addr)header.first_symbol);
    return header.buckets != 0;
}

unsigned dynamic_symbol_count(const Dynamic *object)
{
    Hashes hashes;
    uint32_t end = 0, first, link = 0;

    if (!read_hashes(object, &hashes))
        return 0;
    for (uint32_t i = 0; i < hashes.bucket_count && object->peek(&first, hashes.buckets + 4 * i, 4);
         i++)
        end = MAX(end, first);
    while (end && !(link & 1) && object->peek(&link, hashes.links + 4 * end, 4))
        end++;
    return end;
}

static uint32_t gnu_hash(const char *name)
{
    uint32_t hash = 5381;

    while (*name)
        hash = hash * 33 + (uint8_t)*name++;
    return hash;
}

static bool has_name(const Dynamic *object, const ElfW(Sym) * symbol, const char *name)
{
    char found[128];
    size_t size = strlen(name) + 1;

    return size <= sizeof found && symbol->st_name + size <= dynamic_number(object, DT_STRSZ) &&
           object->peek(found, dynamic_address(object, DT_STRTAB) + symbol->st_name, size) &&
           memcmp(found, name, size) == 0;
}

static bool is_default_version(const Dynamic *object, uint32_t index)
{
    enum { HIDDEN = 0x8000 };
    Addr versions = dynamic_address(object, DT_VERSYM);
    uint16_t version;

    return !versions || (object->peek(&version, versions + 2 * index, 2) && !(version & HIDDEN));
}

bool dynamic_next_definition(const Dynamic *object, const char *name, Definition *found)
{
    Addr symbols = dynamic_address(object, DT_SYMTAB);
    uint32_t hash = gnu_hash(name), index, link = 0;
    Hashes hashes;

    if (!read_hashes(object, &hashes) ||
        !object->peek(&index, hashes.buckets + 4 * (hash % hashes.bucket_count), 4) || !index)
        return false;
    for (; !(link & 1) && object->peek(&link, hashes.links + 4 * index, 4); index++) {
        ElfW(Sym) symbol;
        Addr entry = symbols + index * sizeof symbol;

        if (entry > found->entry && link >> 1 == hash >> 1 &&
            object->peek(&symbol, entry, sizeof symbol) && symbol.st_shndx != SHN_UNDEF &&
            has_name(object, &symbol, name)) {
            *found = (Definition){entry, object->bias + symbol.st_value,
                                  is_default_version(object, index)};
            return true;
        }
    }
    return false;
}

Addr dynamic_find(const Dynamic *object, const char *name)
{
    Definition found = {0};

    while (dynamic_next_definition(object, name, &found)) {
        if (found.is_default_version)
            return found.address;
    }
    return 0;
}
