#include "record/python/code.h"

enum { OWNER_GENERATOR = 1, OWNER_FIRST_MARKER = 3, INSTRUCTION_BYTES = 2 };

/* Reads numbers in turn. Past the end each is 0. */
typedef struct {
    const PythonLayout *layout;
    Addr at, end;
} Cursor;

static inline uint32_t next(Cursor *cursor, size_t bytes)
{
    if (cursor->at >= cursor->end)
        return 0;
    cursor->at += bytes;
    return python_number_at(cursor->layout, cursor->at - bytes, bytes);
}

static int next_signed_byte(Cursor *cursor)
{
    return (int)(next(cursor, 1) ^ 0x80) - 0x80;
}

/* Python keeps a byte of a file's name that is not UTF-8 as a lone surrogate. */
static char *put_character(char *to, uint32_t character)
{
    unsigned more = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;

    if (character < 0x80 || character >> 7 == 0xdc80 >> 7) {
        *to = (char)character;
        return to + 1;
    }
    *to++ = (char)(0xff80 >> more | character >> 6 * more);
    while (more--)
        *to++ = (char)(0x80 | (character >> 6 * more & 0x3f));
    return to;
}

enum { TEXT_WIDTH = 7, TEXT_IS_COMPACT = 8, TEXT_IS_ASCII = 16 };

static unsigned text_state(const PythonLayout *layout, Addr object)
{
    bool has_whole_byte_first = layout->version.is_free_threaded && layout->version.minor >= 14;

    return python_number(layout, object, TEXT_STATE, 2) >> (has_whole_byte_first ? 8 : 2);
}

Addr python_text_start(const PythonLayout *layout, Addr object)
{
    unsigned state = text_state(layout, object);

    return state & TEXT_IS_COMPACT
               ? object + layout->at[state & TEXT_IS_ASCII ? TEXT_ASCII_DATA : TEXT_OTHER_DATA]
               : python_word(layout, object, TEXT_OTHER_DATA);
}

void python_read_text(const PythonLayout *layout, Addr object, char *text, size_t room)
{
    enum { LONGEST_CHARACTER = 4 };
    size_t width = MIN(text_state(layout, object) & TEXT_WIDTH, LONGEST_CHARACTER);
    Addr start = python_text_start(layout, object);
    Cursor cursor = {layout, start, start + width * python_word(layout, object, TEXT_LENGTH)};
    const char *last = text + room - LONGEST_CHARACTER;

    for (uint32_t character; text < last && (character = next(&cursor, width));)
        text = put_character(text, character);
    *text = 0;
}

/* In 3.9, each pair of bytes moves the offset and then the line. */
static int line_by_steps(Cursor table, int line, long offset)
{
    while (table.at < table.end && (offset -= (long)next(&table, 1)) >= 0)
        line += next_signed_byte(&table);
    return line;
}

/* In 3.10, each pair is the length of a range and the change to its line. */
static int line_by_ranges(Cursor table, int line, long offset)
{
    enum { NO_LINE = -128 };

    while (table.at < table.end) {
        offset -= (long)next(&table, 1);

        int change = next_signed_byte(&table);

        line += change == NO_LINE ? 0 : change;
        if (offset < 0)
            return change == NO_LINE ? 0 : line;
    }
    return 0;
}

/* Six bits at a time, lowest first. The lowest of all is the sign. */
static int signed_number(Cursor table)
{
    enum { MORE = 64 };
    unsigned value = 0;

    for (unsigned shift = 0, byte = MORE; (byte & MORE) && shift < 32; shift += 6) {
        byte = next(&table, 1);
        value |= (byte % MORE) << shift;
    }
    return value & 1 ? -(int)(value >> 1) : (int)(value >> 1);
}

/* From 3.11, only the first byte of an entry has its top bit set. That has the entry's form and the
 * length of its range. The other bytes are mostly columns. */
static int line_by_locations(Cursor table, int line, long offset)
{
    enum { SAME_LINE = 10, NO_COLUMNS = 13, LONG_FORM, NO_LINE };

    while (table.at < table.end) {
        unsigned byte = next(&table, 1);
        int form = (int)(byte >> 3 & 0xf);

        if (!(byte & 0x80))
            continue;
        if (form == NO_COLUMNS || form == LONG_FORM)
            line += signed_number(table);
        else if (form > SAME_LINE && form != NO_LINE)
            line += form - SAME_LINE;
        if ((offset -= (long)(byte % 8 + 1) * INSTRUCTION_BYTES) < 0)
            return form == NO_LINE ? 0 : line;
    }
    return 0;
}

static int line_at(const PythonLayout *layout, Addr code, long offset)
{
    enum { LONGEST_TABLE = 1 << 26 };
    Addr bytes = python_word(layout, code, CODE_LINE_TABLE);
    Addr size = python_word(layout, bytes, BYTES_SIZE);
    Addr start = bytes + layout->at[BYTES_DATA];
    Cursor table = {layout, start, start + MIN(size, LONGEST_TABLE)};
    int first = (int)python_number(layout, code, CODE_FIRST_LINE, 4);

    if (offset < 0)
        return first;
    return layout->version.minor == 9    ? line_by_steps(table, first, offset)
           : layout->version.minor == 10 ? line_by_ranges(table, first, offset)
                                         : line_by_locations(table, first, offset);
}

/* The array of copies has its length first. */
static Addr first_instruction(const PythonLayout *layout, Addr frame, Addr code)
{
    size_t word = layout->image.word_bytes;

    if (!layout->version.is_free_threaded || layout->version.minor < 14)
        return code + layout->at[CODE_INSTRUCTIONS];

    Addr index = python_number(layout, frame, FRAME_COPY_INDEX, 4);

    return python_number_at(layout, python_word(layout, code, CODE_COPIES) + word * (1 + index),
                            word);
}

/* In bytes. It is negative before the first instruction. */
static long instruction_offset(const PythonLayout *layout, Addr frame, Addr code)
{
    int32_t place = (int32_t)python_number(layout, frame, FRAME_INSTRUCTION, 4);

    if (layout->version.minor < 11)
        return layout->version.minor == 9 ? place : (long)place * INSTRUCTION_BYTES;
    return (int32_t)((uint32_t)place - (uint32_t)first_instruction(layout, frame, code));
}

bool python_frame_is_marker(const PythonLayout *layout, Addr frame)
{
    return layout->version.minor >= 12 &&
           python_number(layout, frame, FRAME_OWNER, 1) >= OWNER_FIRST_MARKER;
}

bool python_frame_is_generators(const PythonLayout *layout, Addr frame)
{
    return layout->version.minor >= 11 &&
           python_number(layout, frame, FRAME_OWNER, 1) == OWNER_GENERATOR;
}

/* From 3.14, the lowest bits say whether the reference is counted. */
Addr python_frame_code(const PythonLayout *layout, Addr frame)
{
    return ROUND_DOWN(python_word(layout, frame, FRAME_CODE), 4);
}

bool python_frame_line(const PythonLayout *layout, Addr frame, PythonLine *line)
{
    Addr code = python_frame_code(layout, frame);
    long offset = instruction_offset(layout, frame, code);

    if (layout->version.minor >= 11 && !python_frame_is_generators(layout, frame) &&
        offset < (long)python_number(layout, code, CODE_FIRST_TRACEABLE, 4) * INSTRUCTION_BYTES)
        return false;
    python_read_text(layout, python_word(layout, code, CODE_NAME), line->function,
                     sizeof line->function);
    python_read_text(layout, python_word(layout, code, CODE_PATH), line->path, sizeof line->path);

    int number = line_at(layout, code, offset);

    line->line = MAX(number, 0);
    return true;
}
