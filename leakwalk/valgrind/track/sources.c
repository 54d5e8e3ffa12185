#include "valgrind/track/sources.h"

#include "core/base/text.h"
#include "core/saving/file_reading.h"
#include "valgrind/code/loaded.h"
#include "valgrind/code/statements.h"
#include "valgrind/platform/program_files.h"

typedef struct {
    HashNode node; /* Keyed by its path, interned. */
    Bool was_read;
    const Array *tokens; /* Or NULL. */
    Array *bodies;       /* Of const Statement *: the functions that have been asked for. */
    HashTable sought;    /* The lines that they were sought by. */
} SourceFile;

static bool has_code(unsigned line, const void *data)
{
    const Scope *scope = data;

    return statement_is_on(scope->at, scope->file, line);
}

static Bool is_c_family(const HChar *path)
{
    static const HChar *const names[] = {"*.c", "*.cc", "*.cpp", "*.cxx", "*.C",
                                         "*.h", "*.hh", "*.hpp", "*.hxx", NULL};

    return text_matches_any(path, names);
}

/* NULL if it has changed since the object was built. */
static const HChar *read_text(const HChar *path, const CodeObject *object)
{
    enum { MOST_BYTES = 16 << 20 };
    Int file = is_c_family(path) ? program_file_open(path) : -1;
    struct vg_stat source;
    struct vg_stat built;
    HChar *text = NULL;

    if (file < 0)
        return NULL;
    if (!VG_(fstat)(file, &source) && !sr_isError(VG_(stat)(object->path, &built)) &&
        source.mtime <= built.mtime && source.size < MOST_BYTES) {
        text = NEW_ZEROED(HChar, source.size + 1);
        if (!file_read_whole(file, 0, text, source.size))
            *text = 0;
    }
    VG_(close)(file);
    return text;
}

static SourceFile *file_of(const Scope *scope)
{
    static HashTable files;
    const HChar *path = scope->file[0] == '/' || !scope->directory
                            ? scope->file
                            : text_format("%s/%s", scope->directory, scope->file);
    SourceFile *file = HASH_NODE(SourceFile, files, (Addr)path);
    const HChar *text = file->was_read ? NULL : read_text(path, object_at(scope->at));

    file->was_read = True;
    if (text) {
        file->tokens = tokens_of(NULL, text, (CodeLines){has_code, scope});
        file->bodies = NEW_ARRAY(const Statement *);
    }
    return file;
}

static Bool has_line(const Statement *body, UInt line)
{
    return line >= body->first->line && line <= statement_last_line(body);
}

static const Statement *body_around(SourceFile *file, UInt line)
{
    for (SizeT i = 0; i < array_size(file->bodies); i++) {
        const Statement *body = *ARRAY_AT(const Statement *, file->bodies, i);

        if (has_line(body, line))
            return body;
    }
    bool is_new = false;

    hash_number(&file->sought, line, &is_new);
    const Statement *body =
        file->tokens && is_new ? outline_around(NULL, file->tokens, line) : NULL;

    if (body)
        array_add(file->bodies, &body);
    return body && has_line(body, line) ? body : NULL;
}

/* As a lambda has. Those are another function's. */
static Bool has_statements_inside(const Statement *statement)
{
    for (const Token *token = statement->first; token < statement->last; token++) {
        if (token_is(token, ";") && statement->kind != STATEMENT_LOOP)
            return True;
    }
    return False;
}

/* Code on a line that has no statement shows that the text is not what was compiled. */
static Bool fits(const Statement *body, const Scope *scope)
{
    for (UInt i = 0; i < scope->lines.count; i++) {
        UInt line = HASH_AT(HashNode, scope->lines, i)->key;

        if (has_line(body, line) && !outline_at(body, line))
            return False;
    }
    return !has_statements_inside(outline_at(body, scope->line) ?: body);
}

const Statement *sources_outline(const Scope *scope)
{
    const Statement *body = scope->line ? body_around(file_of(scope), scope->line) : NULL;

    return body && fits(body, scope) ? body : NULL;
}
