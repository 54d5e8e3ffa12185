#include "report/host/json.h"

#include "core/blame/ranking.h"

json_object *json_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text_escaped(text, ""), -1) : NULL;

    return valid ? json_object_new_string(valid) : NULL;
}

void json_set_text(json_object *object, const char *key, const char *text)
{
    json_object_object_add(object, key, json_text(text));
}

void json_set_if_known(json_object *object, const char *key, const char *text)
{
    if (text && *text)
        json_set_text(object, key, text);
}

void json_set_number(json_object *object, const char *key, Long number)
{
    json_object_object_add(object, key, json_object_new_int64(number));
}

void json_set_flag(json_object *object, const char *key, bool flag)
{
    json_object_object_add(object, key, json_object_new_boolean(flag));
}

void json_set_lines(json_object *object, const char *key, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    json_object *array = json_add_array(object, key);

    for (char **line = lines; line[0] && line[1]; line++)
        json_object_array_add(array, json_text(*line));
}

void json_set_address(json_object *object, const char *key, Addr address)
{
    json_object_object_add(object, key, json_object_new_string(text_brief("0x%lX", address)));
}

void json_set_share(json_object *object, Share share)
{
    json_set_number(object, "bytes", share.bytes);
    json_set_number(object, "blocks", share.blocks);
}

void json_set_amount(json_object *object, Resource resource, Share share)
{
    if (resource_names[resource].has_bytes)
        json_set_number(object, "bytes", share.bytes);
    json_set_number(object, text_format("%ss", resource_names[resource].item), share.blocks);
}

static json_object *added(json_object *object, const char *key, json_object *value)
{
    json_object_object_add(object, key, value);
    return value;
}

json_object *json_add_array(json_object *object, const char *key)
{
    return added(object, key, json_object_new_array());
}

json_object *json_add_object(json_object *object, const char *key)
{
    return added(object, key, json_object_new_object());
}

json_object *json_append_object(json_object *array)
{
    json_object *object = json_object_new_object();

    json_object_array_add(array, object);
    return object;
}

void json_append_number(json_object *array, Long number)
{
    json_object_array_add(array, json_object_new_int64(number));
}

void json_set_wrappers(json_object *object, const Array *usage)
{
    g_autoptr(Array) wrappers = ranking_of_wrappers(usage);
    json_object *names = json_add_array(object, "wrappers");

    for (size_t i = 0; i < array_size(wrappers); i++)
        json_object_array_add(names, json_text(ARRAY_AT(Rank, wrappers, i)->label));
}

void json_print(Output *out, json_object *value)
{
    print(out, "%s\n",
          json_object_to_json_string_ext(value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
                                                    JSON_C_TO_STRING_NOSLASHESCAPE));
}
