/* Short forms for json-c. */
#pragma once

#include "core/model/resources.h"
#include "core/model/shares.h"
#include "report/host/host.h"

#include <json.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* Escaped as in any listing, and valid UTF-8. NULL gives null. */
json_object *json_text(const char *text);

void json_set_text(json_object *object, const char *key, const char *text);
void json_set_if_known(json_object *object, const char *key, const char *text);
void json_set_number(json_object *object, const char *key, Long number);
void json_set_flag(json_object *object, const char *key, bool flag);

/* As an array of its lines, each of which ends with a line feed. */
void json_set_lines(json_object *object, const char *key, const char *text);

/* As a string in hexadecimal, since JavaScript's numbers cannot hold every address. */
void json_set_address(json_object *object, const char *key, Addr address);

/* "bytes" and "blocks". */
void json_set_share(json_object *object, Share share);

/* "bytes" if the resource has those, and its "blocks", "mappings", "threads" or "descriptors". */
void json_set_amount(json_object *object, Resource resource, Share share);

/* Each of these gives what it has added. */
json_object *json_add_array(json_object *object, const char *key);
json_object *json_add_object(json_object *object, const char *key);
json_object *json_append_object(json_object *array);

void json_append_number(json_object *array, Long number);

/* Sets "wrappers" to the names of those that a usage's lines pass over. */
void json_set_wrappers(json_object *object, const Array *usage);

void json_print(Output *out, json_object *value);
