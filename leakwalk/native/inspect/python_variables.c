#include "native/inspect/python_variables.h"

#include "core/base/text.h"

/* An object starts with its count of references and its type. A type's name is its fourth word. */
static bool has_type(Process *process, Addr object, const char *name)
{
    size_t word = process->word_bytes;
    Addr type = object % word ? 0 : process_word(process, object + word);
    char text[sizeof "module"];

    return type &&
           process->read(process, process_word(process, type + 3 * word), text, strlen(name) + 1) &&
           memcmp(text, name, strlen(name) + 1) == 0;
}

/* The text of a short ASCII string, or NULL. Its header has six words, or from 3.12 five. */
static const char *text_of(Process *process, Addr object)
{
    enum { LONGEST = 200 };
    size_t word = process->word_bytes;
    size_t length = has_type(process, object, "str") ? process_word(process, object + 2 * word) : 0;

    for (size_t header = 5; length - 1 < LONGEST && header <= 6; header++) {
        const char *text = process_string(process, object + header * word, length + 1);

        if (text && strlen(text) == length)
            return text;
    }
    return NULL;
}

/* A module's first field is its dictionary, whose table is the first block that it points at. */
static FoundBlock *table_of_module(Heaps *heaps, Addr module)
{
    enum { FIRST_FIELD = 3, LAST_FIELD = 6 };
    Process *process = heaps->process;
    size_t word = process->word_bytes;
    Addr dictionary = process_word(process, module + 2 * word);

    for (size_t i = FIRST_FIELD; has_type(process, dictionary, "dict") && i <= LAST_FIELD; i++) {
        FoundBlock *table = heaps_block_at(heaps, process_word(process, dictionary + i * word));

        if (table)
            return table->use == BLOCK_IS_LIVE ? table : NULL;
    }
    return NULL;
}

/* In every version a key is followed by its value. The other words are numbers. */
static void add_variables(Array *variables, Process *process, const FoundBlock *table)
{
    size_t word = process->word_bytes;
    size_t first = array_size(variables);
    const char *module = "(a module)";

    for (Addr at = table->start; at + word <= table->start + table->size;) {
        const char *key = at + 2 * word <= table->start + table->size
                              ? text_of(process, process_word(process, at))
                              : NULL;

        if (key && strcmp(key, "__name__") == 0)
            module = text_of(process, process_word(process, at + word)) ?: module;
        array_add(variables, &(PythonVariable){at, key ? 2 * word : word, key ?: "__dict__"});
        at += key ? 2 * word : word;
    }
    for (size_t i = first; i < array_size(variables); i++) {
        PythonVariable *variable = array_at(variables, i);

        variable->name = text_format("%s.%s", module, variable->name);
    }
}

/* From 3.8 the collector's two links come before a module. */
Array *python_variables_find(Heaps *heaps)
{
    Array *variables = NEW_ARRAY(PythonVariable);
    size_t word = heaps->process->word_bytes;

    for (size_t i = 0; i < array_size(heaps->blocks); i++) {
        const FoundBlock *block = array_at(heaps->blocks, i);
        Addr module = block->start + 2 * word;
        FoundBlock *table = block->use == BLOCK_IS_PYTHONS && block->size >= 9 * word &&
                                    has_type(heaps->process, module, "module")
                                ? table_of_module(heaps, module)
                                : NULL;

        if (table) {
            add_variables(variables, heaps->process, table);
            table->use = BLOCK_IS_ROOT;
        }
    }
    return variables;
}
