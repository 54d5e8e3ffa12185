#include "record/python/identifiers.h"

#include "core/base/text.h"
#include "core/saving/file_calls.h"

typedef struct {
    HashNode node;
    const char *text; /* Read when it is first needed. */
} Name;

typedef struct {
    HashNode node; /* Keyed by a hash of the text. */
    const char *start;
    size_t length;
} Word;

typedef struct {
    HashNode node;
    const char *owner, *name, *path;
} Path;

void identifiers_add_code(Identifiers *identifiers, Addr code)
{
    PythonReader *reader = identifiers->reader;

    HASH_NODE(Name, identifiers->strings, python_word(&reader->layout, code, CODE_NAME));
    for (ReaderField field = CODE_NAMES; field <= CODE_FREE; field++) {
        Addr tuple = python_read(reader, code, field);
        Addr name;

        for (size_t i = python_tuple_size(reader, tuple);
             i-- > 0 && (name = python_tuple_item(reader, tuple, i));)
            HASH_NODE(Name, identifiers->strings, name);
    }
}

static bool is_in_name(char character)
{
    return is_digit(character) || (to_lower(character) >= 'a' && to_lower(character) <= 'z') ||
           character == '_' || (uint8_t)character >= 0x80;
}

bool is_dotted_name(const char *text)
{
    while (is_in_name(*text) || *text == '.')
        text++;
    return !*text;
}

static Word word_from_text(const char *start)
{
    Word word = {.start = start};

    while (is_in_name(start[word.length]))
        word.node.key = 31 * word.node.key + (uint8_t)start[word.length++];
    return word;
}

static bool words_differ(const void *first, const void *second)
{
    const Word *one = first, *other = second;

    return one->length != other->length || memcmp(one->start, other->start, one->length) != 0;
}

/* Gives the end of the comment or the string that starts there, or else the next character. */
static const char *skip_text(const char *at)
{
    const char *start = at;
    size_t quotes = at[1] == *at && at[2] == *at ? 3 : 1;

    if (*at != '"' && *at != '\'')
        return at + (*at == '#' ? strcspn(at, "\r\n") : 1);
    for (at += quotes; *at && strncmp(at, start, quotes) != 0; at++)
        at += *at == '\\' && at[1];
    return *at ? at + quotes : at;
}

/* The text stays in the arena, for the words to refer to. */
void identifiers_add_script(Identifiers *identifiers, const char *path)
{
    size_t size = 1 << 20;
    char *text = NEW_IN(identifiers->words.arena, char, size + 2);
    int file = identifiers->reader->types.process->open_file(path);

    if (file < 0)
        return;
    host_read_at(file, 0, text, &size);
    host_close(file);
    if (text_starts_with(text, BYTE_ORDER_MARK))
        text += sizeof BYTE_ORDER_MARK - 1;
    for (const char *at = text; *at;) {
        Word word = word_from_text(at);

        if (word.length)
            HASH_NODE_LIKE(Word, identifiers->words, word, words_differ);
        at = word.length ? at + word.length : skip_text(at);
    }
}

static bool is_in_script(const Identifiers *identifiers, const char *text)
{
    Word word = word_from_text(text);

    return !text[word.length] && hash_find_like(&identifiers->words, &word, words_differ);
}

const char *identifier_at(Identifiers *identifiers, Addr string)
{
    const Name *name = hash_find(&identifiers->strings, string);
    PythonText text;

    if (name && name->text)
        return name->text;
    if (!python_string(identifiers->reader, string, &text) ||
        !(name || is_in_script(identifiers, text.text)))
        return NULL;
    return HASH_NODE(Name, identifiers->strings, string)->text = text_intern(text.text);
}

static bool paths_differ(const void *first, const void *second)
{
    const Path *one = first, *other = second;

    return one->owner != other->owner || one->name != other->name;
}

const char *identifier_path(Identifiers *identifiers, const char *owner, const char *name)
{
    if (!owner || !name)
        return NULL;

    Path wanted = {{(uintptr_t)owner + 31 * (uintptr_t)name}, owner, name, NULL};
    Path *known = HASH_NODE_LIKE(Path, identifiers->paths, wanted, paths_differ);

    return known->path = known->path ?: text_format("%s.%s", owner, name);
}

/* From 3.11 the name has its scopes before it. */
const char *identifier_of_function(Identifiers *identifiers, Addr code)
{
    const char *name =
        identifier_at(identifiers, python_word(&identifiers->reader->layout, code, CODE_NAME));

    return name && strchr(name, '.') ? text_intern(strrchr(name, '.') + 1) : name;
}

const char *identifier_in_code(Identifiers *identifiers, Addr code, Addr string)
{
    return identifier_path(identifiers, identifier_of_function(identifiers, code),
                           identifier_at(identifiers, string));
}
