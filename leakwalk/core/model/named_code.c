#include "core/model/named_code.h"

#include "core/base/text.h"

static HashTable all_named;

static bool names_differ(const void *wanted, const void *stored)
{
    const NamedCode *one = wanted;
    const NamedCode *other = stored;

    return one->language != other->language || one->function != other->function ||
           one->path != other->path || one->line != other->line;
}

const NamedCode *named_code(const char *language, const char *function, const char *path,
                            unsigned line)
{
    NamedCode wanted = {.language = text_intern(language),
                        .function = text_intern(function),
                        .path = path ? text_intern(path) : NULL,
                        .line = line,
                        .number = all_named.count + 1};

    wanted.node.key = (uintptr_t)wanted.function + 31 * ((uintptr_t)wanted.path + line);
    return HASH_NODE_LIKE(NamedCode, all_named, wanted, names_differ);
}

const NamedCode *named_code_by_number(unsigned number)
{
    return HASH_AT(NamedCode, all_named, number - 1);
}
