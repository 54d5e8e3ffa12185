#include "report/commands/v8_strings.h"

#include "report/host/json.h"

typedef struct {
    HashNode text;
    unsigned number;
} SharedString;

V8Strings v8_strings_start(void)
{
    V8Strings strings = {buffer_start(), .count = 1};

    print(&strings.json.out, "\"\"");
    return strings;
}

unsigned v8_string_add(V8Strings *strings, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(json_object) string = json_object_new_string(valid);

    print(&strings->json.out, ",\n%s",
          json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE));
    return strings->count++;
}

unsigned v8_string_shared(V8Strings *strings, const char *text)
{
    SharedString *shared = HASH_NODE(SharedString, strings->shared, (uintptr_t)text);

    if (!shared->number)
        shared->number = v8_string_add(strings, text);
    return shared->number;
}

void v8_strings_finish(V8Strings *strings, Output *out)
{
    out->write(out, strings->json.bytes->elements, array_size(strings->json.bytes));
    buffer_destroy(&strings->json);
    hash_destroy(&strings->shared);
}
