#include "valgrind/platform/outputs.h"

#include "valgrind/platform/valgrind_api.h"

enum { PIECE_BYTES = 256 };

/* Valgrind's printf has no way to take part of a string. */
static void write_in_pieces(UInt (*emit)(const HChar *, ...), const char *bytes, size_t count)
{
    for (size_t done = 0; done < count; done += PIECE_BYTES) {
        HChar piece[PIECE_BYTES + 1];
        size_t length = MIN(count - done, PIECE_BYTES);

        VG_(memcpy)(piece, bytes + done, length);
        piece[length] = '\0';
        emit("%s", piece);
    }
}

static void write_to_log(Output *out, const char *bytes, size_t count)
{
    (void)out;
    write_in_pieces(VG_(umsg), bytes, count);
}

static void write_to_debugger(Output *out, const char *bytes, size_t count)
{
    (void)out;
    write_in_pieces(VG_(gdb_printf), bytes, count);
}

static void write_to_xml(Output *out, const char *bytes, size_t count)
{
    (void)out;
    write_in_pieces(VG_(printf_xml), bytes, count);
}

Output debugger_output = {write_to_debugger};
Output xml_output = {write_to_xml};

Output *platform_log(void)
{
    static Output log = {write_to_log};

    return &log;
}

typedef struct {
    Output *out;
    size_t length;
    HChar bytes[PIECE_BYTES];
} Piece;

static void add_character(HChar character, void *data)
{
    Piece *piece = data;

    if (piece->length == PIECE_BYTES) {
        piece->out->write(piece->out, piece->bytes, piece->length);
        piece->length = 0;
    }
    piece->bytes[piece->length++] = character;
}

void platform_print(Output *out, const char *format, va_list arguments)
{
    Piece piece;

    piece.out = out;
    piece.length = 0;
    VG_(vcbprintf)(add_character, &piece, format, arguments);
    out->write(out, piece.bytes, piece.length);
}
