#include "record/questions/reply.h"

#include "core/base/text.h"
#include "core/saving/file_settings.h"
#include "record/questions/live.h"

enum { ESCAPE = 1 };
enum { TO_FILE = 'f', TO_TEXT = 't', A_NUL = '0', AN_ESCAPE = '1', SUCCESS = 'y', FAILURE = 'n' };

/* Writers print a few bytes at a time, and each write to vgdb is a packet. */
typedef struct {
    Output out;
    Output *to;
    size_t length;
    char bytes[1024];
} FileContent;

static void send_code(Output *out, char code)
{
    out->write(out, (char[]){ESCAPE, code}, 2);
}

static void flush(FileContent *file)
{
    send_code(file->to, TO_FILE);
    file->to->write(file->to, file->bytes, file->length);
    send_code(file->to, TO_TEXT);
    file->length = 0;
}

static void write_content(Output *out, const char *bytes, size_t count)
{
    FileContent *file = (FileContent *)out;

    for (const char *at = bytes; at < bytes + count; at++) {
        if (file->length + 2 > sizeof file->bytes)
            flush(file);
        if (*at == '\0' || *at == ESCAPE)
            file->bytes[file->length++] = ESCAPE;
        file->bytes[file->length++] = (char)(*at == ESCAPE ? AN_ESCAPE : *at ?: A_NUL);
    }
}

void reply_answer(const char *line, Output *out, const Command *own)
{
    FileContent file = {{write_content}, .to = out};

    file_settings.diverted = &file.out;

    bool has_succeeded = live_answer(line, out, own);

    file_settings.diverted = NULL;
    if (file.length)
        flush(&file);
    send_code(out, has_succeeded ? SUCCESS : FAILURE);
}

void reply_fail(Output *out, const char *message)
{
    send_code(out, TO_TEXT);
    print(out, ERROR_PREFIX "%s\n", text_escaped(message, ""));
    send_code(out, FAILURE);
}

static void pass_on(const ReplyReader *reader, const char *bytes, size_t count)
{
    Output *out = reader->is_in_file ? reader->file : reader->text;

    if (out)
        out->write(out, bytes, count);
}

static void read_code(ReplyReader *reader, char code)
{
    if (code == A_NUL || code == AN_ESCAPE)
        pass_on(reader, &(char){code == A_NUL ? '\0' : ESCAPE}, 1);
    else if (code == TO_FILE || code == TO_TEXT)
        reader->is_in_file = code == TO_FILE;
    else if (code == SUCCESS || code == FAILURE)
        reader->state = code == SUCCESS ? REPLY_SUCCEEDED : REPLY_FAILED;
    reader->has_file |= reader->is_in_file;
}

void reply_read(ReplyReader *reader, const char *bytes, size_t count)
{
    for (size_t at = 0; at < count && reader->state == REPLY_UNFINISHED; at++) {
        size_t start = at;

        if (reader->is_in_escape) {
            read_code(reader, bytes[at]);
            reader->is_in_escape = false;
            continue;
        }
        while (at < count && bytes[at] != ESCAPE)
            at++;
        pass_on(reader, bytes + start, at - start);
        reader->is_in_escape = at < count;
    }
}
