/* Corrects what goes into and comes out of Valgrind's reader, where it would lose or mistake names.
 */
#include "core/base/dwarf_quirks.h"
#include "valgrind/code/statements.h"
#include "valgrind/patches/reader_guard.h"

#include <link.h>

/* At a section that is compressed with zstd, the core gives up the whole object, symbols and all.
 * So the section loses its name, by which the core would find it. */
void wrapped_img_get(void *into, DiImage *image, ULong offset, SizeT size)
{
    enum { COMPRESSED_WITH_ZSTD = 2 };
    ElfW(Shdr) section;

    real_img_get(into, image, offset, size);
    if (READS_ZSTD || size != sizeof section)
        return;
    VG_(memcpy)(&section, into, size);
    if (section.sh_type == SHT_PROGBITS && (section.sh_flags & SHF_COMPRESSED) &&
        ML_(img_valid)(image, section.sh_offset, sizeof(ElfW(Chdr))) &&
        ML_(img_get_UInt)(image, section.sh_offset) == COMPRESSED_WITH_ZSTD) {
        section.sh_name = 0;
        VG_(memcpy)(into, &section, size);
        reader_note_lack(LACKS_COMPRESSED_SECTIONS);
    }
}

/* The reader gets a line table's version through this. */
UShort wrapped_img_get_UShort(DiImage *image, ULong offset)
{
    UShort number = real_img_get_UShort(image, offset);
    UChar header[LINE_HEADER_BYTES];

    if (number != 4 || !ML_(img_valid)(image, offset, sizeof header))
        return number;
    real_img_get(header, image, offset, sizeof header);
    return line_table_is_really_version_3(header) ? 3 : number;
}

/* Valgrind merges a range of code with the previous one if they touch and have the same line
 * number, even in different files. Adding all but its first byte first prevents that. A range of
 * one byte is dropped, since no call is so short. */
void wrapped_addLineInfo(DebugInfo *info, UInt file, Addr start, Addr end, Int line, Int entry)
{
    static struct {
        UInt file;
        Addr end;
        Int line;
    } last;

    statements_note(info, file, start, end, line);
    if (start == end)
        return;
    if (start == last.end && line == last.line && file != last.file) {
        if (end == start + 1)
            return;
        real_addLineInfo(info, file, start + 1, end, line, entry);
        end = start + 1;
    }
    real_addLineInfo(info, file, start, end, line, entry);
    last.file = file;
    last.end = end;
    last.line = line;
}
