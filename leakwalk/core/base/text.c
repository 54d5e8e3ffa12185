#include "core/base/text.h"

typedef struct {
    HashNode node;
    const char *start;
    size_t length;
} Interned;

static bool texts_differ(const void *first, const void *second)
{
    const Interned *one = first;
    const Interned *other = second;

    return one->length != other->length || memcmp(one->start, other->start, one->length) != 0;
}

const char *text_intern_part(const char *start, size_t length)
{
    static HashTable texts;
    Interned wanted = {.start = start, .length = length};

    for (size_t i = 0; i < length; i++)
        wanted.node.key = wanted.node.key * 1000003 + (uint8_t)start[i];
    Interned *text = hash_find_like(&texts, &wanted, texts_differ);
    if (!text) {
        text = arena_allocate(NULL, 1, sizeof *text + length + 1);
        *text = (Interned){wanted.node, memcpy(text + 1, start, length), length};
        hash_add(&texts, text);
    }
    return text->start;
}

const char *text_intern(const char *text)
{
    return text_intern_part(text, strlen(text));
}

const char *text_finish(Buffer *buffer)
{
    const char *text = text_intern(buffer_text(buffer));

    buffer_destroy(buffer);
    return text;
}

char *text_take(Buffer *buffer)
{
    char *text = text_copy(buffer_text(buffer));

    buffer_destroy(buffer);
    return text;
}

static PRINTF_LIKE(1, 0) Buffer formatted(const char *format, va_list arguments)
{
    Buffer buffer = buffer_start();

    platform_print(&buffer.out, format, arguments);
    return buffer;
}

const char *text_format(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    Buffer buffer = formatted(format, arguments);
    va_end(arguments);
    return text_finish(&buffer);
}

char *text_new(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    Buffer buffer = formatted(format, arguments);
    va_end(arguments);
    return text_take(&buffer);
}

typedef struct {
    Output out;
    BriefText brief;
    size_t length;
} BriefOutput;

static void write_briefly(Output *out, const char *bytes, size_t count)
{
    BriefOutput *to = (BriefOutput *)out;

    count = MIN(count, sizeof to->brief.text - 1 - to->length);
    memcpy(to->brief.text + to->length, bytes, count);
    to->length += count;
}

BriefText brief_format(const char *format, ...)
{
    BriefOutput to = {.out = {write_briefly}};
    va_list arguments;

    va_start(arguments, format);
    platform_print(&to.out, format, arguments);
    va_end(arguments);
    return to.brief;
}

BriefText brief_number(Long number)
{
    BriefText result = {"-"};
    char *next = result.text + (number < 0);
    ULong rest = number < 0 ? -(ULong)number : (ULong)number;
    char digits[20];
    unsigned count = 0;

    do
        digits[count++] = (char)('0' + rest % 10);
    while (rest /= 10);
    while (count-- > 0) {
        *next++ = digits[count];
        if (count && count % 3 == 0)
            *next++ = ',';
    }
    return result;
}

BriefText brief_rounded(Long bytes)
{
    const char *prefix = "KMGTPE";
    ULong tenth = 100;
    ULong tenths;

    if (bytes < 1000)
        return brief_format("%s B", text_number(bytes));
    for (; (tenths = ((ULong)bytes + tenth / 2) / tenth) >= 10000; prefix++)
        tenth *= 1000;
    if (tenths % 10)
        return brief_format("%llu.%llu %cB", tenths / 10, tenths % 10, *prefix);
    return brief_format("%llu %cB", tenths / 10, *prefix);
}

const char *text_hexadecimal(const uint8_t *bytes, size_t count)
{
    Buffer buffer = buffer_start();

    for (size_t i = 0; i < count; i++)
        print(&buffer.out, "%02x", (unsigned)bytes[i]);
    return text_finish(&buffer);
}

/* The length of the character above ASCII that starts here, or 0 if that is not valid UTF-8. */
static unsigned utf8_length(const uint8_t *bytes)
{
    static const unsigned least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    unsigned length = *bytes < 0xc0 || *bytes > 0xf4 ? 0
                      : *bytes < 0xe0                ? 2
                      : *bytes < 0xf0                ? 3
                                                     : 4;
    unsigned point = *bytes & 0x7f >> length;

    for (unsigned i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = point >= 0xd800 && point <= 0xdfff;
    return point < least[length] || point > 0x10ffff || is_surrogate ? 0 : length;
}

/* How many bytes can stay, up to the next that must be escaped or to the end. Terminals obey a C1
 * control both in UTF-8 and as one byte. */
static size_t plain_length(const char *text, const char *also, bool keeps_high_bytes)
{
    enum { LAST_C1 = 0x9f, C1_LEAD = 0xc2 };
    const uint8_t *at = (const uint8_t *)text;

    for (;;) {
        unsigned length = *at > 0x7f && keeps_high_bytes ? utf8_length(at) : 0;
        bool stays = *at <= 0x7f ? *at >= ' ' && *at != 0x7f && !(*also && strchr(also, *at))
                     : length    ? *at != C1_LEAD || at[1] > LAST_C1
                                 : keeps_high_bytes && *at > LAST_C1;

        if (!stays)
            return (const char *)at - text;
        at += length ?: 1;
    }
}

static const char *escape(const char *text, const char *also, bool keeps_high_bytes)
{
    size_t plain = plain_length(text, also, keeps_high_bytes);

    if (!text[plain])
        return text_intern_part(text, plain);

    Buffer buffer = buffer_start();
    for (; text[plain]; plain = plain_length(text, also, keeps_high_bytes)) {
        buffer.out.write(&buffer.out, text, plain);
        print(&buffer.out, "\\x%02x", (unsigned)(uint8_t)text[plain]);
        text += plain + 1;
    }
    buffer.out.write(&buffer.out, text, plain);
    return text_finish(&buffer);
}

const char *text_escaped(const char *text, const char *also)
{
    return escape(text, also, true);
}

const char *text_as_ascii(const char *text)
{
    return escape(text, "", false);
}

char *text_copy(const char *text)
{
    return memcpy(NEW_ZEROED(char, strlen(text) + 1), text, strlen(text) + 1);
}

char *text_trim(char *text)
{
    char *end = text + strlen(text);

    while (end > text && is_space(end[-1]))
        *--end = '\0';
    while (is_space(*text))
        text++;
    return text;
}

bool text_starts_with(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return !*prefix;
}

const char *text_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

/* After a mismatch, the latest * takes one more character. Earlier ones need never take more. */
bool text_matches(const char *text, const char *pattern)
{
    const char *after_star = NULL;
    const char *taken_to = NULL;

    while (*text) {
        if (*pattern == '*') {
            if (!*(after_star = ++pattern))
                return true;
            taken_to = text;
        } else if (*pattern == '?' || *pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            if (!(text = taken_to =
                      *pattern == '?' ? taken_to + 1 : strchr(taken_to + 1, *pattern)))
                return false;
        } else {
            return false;
        }
    }
    while (*pattern == '*')
        pattern++;
    return !*pattern;
}

bool text_matches_any(const char *text, const char *const *patterns)
{
    for (; *patterns; patterns++) {
        if (text_matches(text, *patterns))
            return true;
    }
    return false;
}

/* Gives what follows the digits, or NULL if there are none or the number is too large. */
static const char *read_digits(const char *text, unsigned base, ULong *number)
{
    static const char digits[] = "0123456789abcdef";
    const char *at = text;

    *number = 0;
    for (const char *digit; *at && (digit = strchr(digits, to_lower(*at))) && digit < digits + base;
         at++) {
        if (__builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit - digits, number))
            return NULL;
    }
    return at > text ? at : NULL;
}

bool text_to_number(const char *text, ULong most, ULong *number)
{
    const char *rest = read_digits(text, 10, number);

    return rest && !*rest && *number <= most;
}

bool text_to_integer(const char *text, ULong most, ULong *number)
{
    if (strncasecmp(text, "0x", 2) != 0)
        return text_to_number(text, most, number);
    const char *rest = read_digits(text + 2, 16, number);
    return rest && !*rest && *number <= most;
}

bool text_to_size(const char *text, ULong *bytes)
{
    static const char units[] = "kmg";
    const char *rest = read_digits(text, 10, bytes);
    unsigned shift = 0;

    if (!rest)
        return false;
    const char *unit = *rest ? strchr(units, to_lower(*rest)) : NULL;
    if (unit) {
        shift = 10 * (unit - units + 1);
        rest += rest[1] == 'i' ? 2 : 1;
    }
    if (*bytes == 0 || *bytes > (~0ULL >> 1) >> shift)
        return false;
    *bytes <<= shift;
    return !*rest || strcasecmp(rest, "b") == 0;
}

int text_index_among(const char *word, const char *const *choices)
{
    for (int i = 0; choices[i]; i++) {
        if (strcmp(word, choices[i]) == 0)
            return i;
    }
    return -1;
}

/* 0 if the word is not among the names. */
static unsigned bit_of(const char *word, size_t length, const char *names)
{
    for (unsigned bit = 1; *names; names += strspn(names, ","), bit <<= 1) {
        if (strcspn(names, ",") == length && strncmp(names, word, length) == 0)
            return bit;
        names += strcspn(names, ",");
    }
    return 0;
}

bool text_to_set(const char *text, const char *names, unsigned *set)
{
    *set = 0;
    if (strcmp(text, "none") == 0)
        return true;
    for (text = strcmp(text, "all") == 0 ? names : text; *(text += strspn(text, ","));) {
        size_t length = strcspn(text, ",");
        unsigned bit = bit_of(text, length, names);

        if (!bit)
            return false;
        *set |= bit;
        text += length;
    }
    return *set != 0;
}
