#include "native/library/unwind/eh_frame.h"

/* How an address is encoded: a format, plus what it is relative to. */
enum {
    FORMAT_WORD = 0x00,
    FORMAT_4_BYTES = 0x03,
    FORMAT_8_BYTES = 0x04,
    FORMAT_SIGNED = 0x08,
    FORMAT_MASK = 0x0f,
    FROM_ITSELF = 0x10,
    FROM_HEADER = 0x30,
    FROM_MASK = 0x70,
};

/* A row of the sorted table in .eh_frame_hdr. Both count from the header's start. */
typedef struct {
    int32_t code, entry;
} __attribute__((packed)) IndexRow;

Cursor cursor_take(Cursor *cursor, Addr bytes)
{
    const uint8_t *start = cursor->at;

    if (!start || bytes > (Addr)(cursor->end - start))
        return *cursor = (Cursor){0};
    cursor->at += bytes;
    return (Cursor){start, cursor->at};
}

Addr cursor_number(Cursor *cursor, unsigned bytes)
{
    Cursor digits = cursor_take(cursor, bytes);
    Addr number = 0;

    while (digits.end > digits.at)
        number = number << 8 | *--digits.end;
    return number;
}

static inline Addr read_leb(Cursor *cursor, bool is_signed)
{
    enum { BITS = 8 * sizeof(Addr) };
    Addr number = 0, byte;
    unsigned shift = 0;

    do {
        byte = cursor_number(cursor, 1);
        number |= shift < BITS ? (byte & 0x7f) << shift : 0;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && byte & 0x40 && shift < BITS ? number | ~0UL << shift : number;
}

Addr cursor_uleb(Cursor *cursor)
{
    return read_leb(cursor, false);
}

long cursor_sleb(Cursor *cursor)
{
    return read_leb(cursor, true);
}

/* An encoding that compilers do not use for code counts as an overrun. */
static Addr read_address(Cursor *cursor, unsigned encoding)
{
    unsigned format = encoding & FORMAT_MASK & ~FORMAT_SIGNED, from = encoding & FROM_MASK;
    Addr base = from == FROM_ITSELF ? (Addr)cursor->at : 0;

    if (from > FROM_ITSELF ||
        (format != FORMAT_WORD && format != FORMAT_4_BYTES && format != FORMAT_8_BYTES))
        *cursor = (Cursor){0};
    if (format != FORMAT_4_BYTES)
        return base + cursor_number(cursor, format == FORMAT_WORD ? sizeof(Addr) : 8);

    uint32_t number = cursor_number(cursor, 4);

    return base + (encoding & FORMAT_SIGNED ? (Addr)(int32_t)number : number);
}

/* From there to the end of its segment. */
static Cursor cursor_at(const LoadedObject *object, Addr address)
{
    const ElfW(Phdr) *segment = loaded_segment_at(object, address);

    if (!segment)
        return (Cursor){0};
    return (Cursor){(const uint8_t *)address,
                    (const uint8_t *)(object->bias + segment->p_vaddr + segment->p_memsz)};
}

/* A CIE or an FDE, without the length that it starts with. */
static Cursor record_at(const LoadedObject *object, Addr address)
{
    Cursor rest = cursor_at(object, address);

    return cursor_take(&rest, cursor_number(&rest, 4));
}

/* Each of the letters may have a field. False if one that is not known hides the encoding. */
static bool read_augmentation(const uint8_t *letters, FrameEntry *entry)
{
    Cursor fields = cursor_take(&entry->common, cursor_uleb(&entry->common));

    for (; *letters && *letters != 'R'; letters++) {
        if (*letters == 'P')
            read_address(&fields, cursor_number(&fields, 1) & FORMAT_MASK);
        else if (*letters == 'L')
            cursor_take(&fields, 1);
        else if (*letters != 'S' && *letters != 'B' && *letters != 'G')
            return false;
    }
    if (*letters)
        entry->address_encoding = cursor_number(&fields, 1);
    return fields.at;
}

/* Reads the start of `entry->common`, which leaves the instructions. */
static bool read_common(FrameEntry *entry)
{
    Cursor *common = &entry->common;
    bool is_common = cursor_number(common, 4) == 0;
    unsigned version = cursor_number(common, 1);
    const uint8_t *letters = common->at;

    while (cursor_number(common, 1))
        continue;
    if (version == 4)
        cursor_take(common, 2); /* The sizes of an address and of a segment selector. */
    entry->code_unit = cursor_uleb(common);
    entry->data_unit = cursor_sleb(common);
    entry->return_column = version == 1 ? cursor_number(common, 1) : cursor_uleb(common);
    if (!is_common || version > 4 || !common->at)
        return false;
    entry->address_encoding = FORMAT_WORD;
    entry->has_augmentation = *letters;
    return !*letters || (*letters == 'z' && read_augmentation(letters + 1, entry));
}

/* False unless `entry->own` is an FDE that covers the address. */
static bool read_entry(const LoadedObject *object, Addr address, FrameEntry *entry)
{
    Cursor *own = &entry->own;
    Addr body = (Addr)own->at, back_to_common = cursor_number(own, 4);

    entry->common = record_at(object, body - back_to_common);
    if (!back_to_common || !read_common(entry))
        return false;
    entry->start = read_address(own, entry->address_encoding);
    if (address - entry->start >= read_address(own, entry->address_encoding & FORMAT_MASK))
        return false;
    if (entry->has_augmentation)
        cursor_take(own, cursor_uleb(own));
    return own->at;
}

/* The entry of the last row whose code does not start after the address, or else of the first. */
static Addr search_index(Cursor index, Addr header, Addr address)
{
    const IndexRow *row = (const IndexRow *)index.at;

    for (size_t count = (index.end - index.at) / sizeof *row; count > 1; count -= count / 2) {
        if (header + row[count / 2].code <= address)
            row += count / 2;
    }
    return header + row->entry;
}

/* Where to start reading entries, or 0. A linker writes no index if any input has an odd table. */
static Addr first_candidate(const LoadedObject *object, Addr address, bool *is_indexed)
{
    enum { INDEX_ENCODINGS = FORMAT_4_BYTES | (FROM_HEADER | FORMAT_SIGNED | FORMAT_4_BYTES) << 8 };
    const ElfW(Phdr) *segment = loaded_segment_of_type(object, PT_GNU_EH_FRAME);
    Addr header = segment ? object->bias + segment->p_vaddr : 0;
    Cursor fields = cursor_at(object, header);
    uint32_t start = cursor_number(&fields, 4); /* A version, and three encodings. */
    Addr first = read_address(&fields, start >> 8 & 0xff);

    *is_indexed = start >> 16 == INDEX_ENCODINGS;
    if ((start & 0xff) != 1 || !fields.at)
        return 0;
    if (!*is_indexed)
        return first;
    fields = cursor_take(&fields, cursor_number(&fields, 4) * sizeof(IndexRow));
    return fields.at < fields.end ? search_index(fields, header, address) : 0;
}

bool eh_frame_find(const LoadedObject *object, Addr address, FrameEntry *entry)
{
    bool is_indexed;

    for (Addr next = first_candidate(object, address, &is_indexed); next;) {
        entry->own = record_at(object, next);
        if (entry->own.at == entry->own.end)
            return false;
        next = is_indexed ? 0 : (Addr)entry->own.end;
        if (read_entry(object, address, entry))
            return true;
    }
    return false;
}
