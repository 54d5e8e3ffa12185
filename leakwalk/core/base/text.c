#include "base/text.h"

const HChar *text_intern(const HChar *text)
{
    static DedupPoolAlloc *pool;

    if (!pool)
        pool = VG_(newDedupPA)(16000, 1, VG_(malloc), "text", VG_(free));
    return VG_(allocEltDedupPA)(pool, VG_(strlen)(text) + 1, text);
}

const HChar *text_finish(XArray *characters)
{
    VG_(addToXA)(characters, "");
    const HChar *text = text_intern(VG_(indexXA)(characters, 0));
    VG_(deleteXA)(characters);
    return text;
}

const HChar *text_intern_part(const HChar *start, SizeT length)
{
    XArray *characters = NEW_ARRAY(HChar);

    VG_(addBytesToXA)(characters, start, (Word)length);
    return text_finish(characters);
}

static void append_character(HChar character, void *characters)
{
    VG_(addBytesToXA)(characters, &character, 1);
}

void text_append(XArray *characters, const HChar *format, va_list arguments)
{
    VG_(vcbprintf)(append_character, characters, format, arguments);
}

const HChar *text_format(const HChar *format, ...)
{
    XArray *characters = NEW_ARRAY(HChar);
    va_list arguments;

    va_start(arguments, format);
    text_append(characters, format, arguments);
    va_end(arguments);
    return text_finish(characters);
}

NumberText number_with_commas(Long number)
{
    NumberText result = {"-"};
    HChar *next = result.text + (number < 0);
    ULong rest = number < 0 ? -(ULong)number : (ULong)number;
    HChar digits[20];
    UInt count = 0;

    do
        digits[count++] = (HChar)('0' + rest % 10);
    while (rest /= 10);
    while (count-- > 0) {
        *next++ = digits[count];
        if (count && count % 3 == 0)
            *next++ = ',';
    }
    return result;
}

const HChar *text_hexadecimal(const UChar *bytes, SizeT count)
{
    XArray *characters = NEW_ARRAY(HChar);

    for (SizeT i = 0; i < count; i++)
        VG_(xaprintf)(characters, "%02x", (UInt)bytes[i]);
    return text_finish(characters);
}

static const HChar *escape(const HChar *text, const HChar *also, UChar highest_kept)
{
    XArray *characters = NEW_ARRAY(HChar);

    for (; *text; text++) {
        if ((UChar)*text < ' ' || *text == 0x7f || (UChar)*text > highest_kept ||
            VG_(strchr)(also, *text))
            VG_(xaprintf)(characters, "\\x%02x", (UInt)(UChar)*text);
        else
            append_character(*text, characters);
    }
    return text_finish(characters);
}

const HChar *text_escaped(const HChar *text, const HChar *also)
{
    return escape(text, also, 0xff);
}

const HChar *text_as_ascii(const HChar *text)
{
    return escape(text, "", 0x7f);
}

HChar *text_trim(HChar *text)
{
    HChar *end = text + VG_(strlen)(text);

    while (end > text && VG_(isspace)(end[-1]))
        *--end = '\0';
    while (VG_(isspace)(*text))
        text++;
    return text;
}

Bool text_starts_with(const HChar *text, const HChar *prefix)
{
    return VG_(strncmp)(text, prefix, VG_(strlen)(prefix)) == 0;
}

const HChar *text_file_name(const HChar *path)
{
    const HChar *slash = VG_(strrchr)(path, '/');

    return slash ? slash + 1 : path;
}

/* After a mismatch, the latest * takes one more character. Earlier ones need never take more. */
Bool text_matches(const HChar *text, const HChar *pattern)
{
    const HChar *after_star = NULL;
    const HChar *taken_to = NULL;

    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            taken_to = text;
        } else if (*pattern == '?' || *pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++taken_to;
        } else {
            return False;
        }
    }
    while (*pattern == '*')
        pattern++;
    return !*pattern;
}

Bool text_matches_any(const HChar *text, const HChar *const *patterns)
{
    for (; *patterns; patterns++) {
        if (text_matches(text, *patterns))
            return True;
    }
    return False;
}

/* Gives what follows the digits, or NULL. Eighteen digits cannot overflow. */
static const HChar *read_digits(const HChar *text, ULong *number)
{
    SizeT digits = VG_(strspn)(text, "0123456789");

    *number = VG_(strtoull10)(text, NULL);
    return digits >= 1 && digits <= 18 ? text + digits : NULL;
}

Bool text_to_number(const HChar *text, ULong most, ULong *number)
{
    const HChar *rest = read_digits(text, number);

    return rest && !*rest && *number <= most;
}

Bool text_to_size(const HChar *text, ULong *bytes)
{
    static const HChar units[] = "kmg";
    const HChar *rest = read_digits(text, bytes);
    UInt shift = 0;

    if (!rest)
        return False;
    const HChar *unit = *rest ? VG_(strchr)(units, VG_(tolower)(*rest)) : NULL;
    if (unit) {
        shift = 10 * (unit - units + 1);
        rest += rest[1] == 'i' ? 2 : 1;
    }
    if (*bytes == 0 || *bytes > (~0ULL >> 1) >> shift)
        return False;
    *bytes <<= shift;
    return !*rest || VG_(strcasecmp)(rest, "b") == 0;
}
