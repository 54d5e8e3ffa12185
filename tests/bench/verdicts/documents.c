#include "client.h"

#include <json.h>
#include <libxml/parser.h>
#include <stdio.h>

static json_object *registry;

static void read_xml(int number, bool leaks)
{
    char text[100];
    int length = snprintf(text, sizeof text, "<order id='%d'><item/><item/></order>", number);
    xmlDoc *document = xmlReadMemory(text, length, "order.xml", NULL, 0); /* @xml */

    if (!leaks)
        xmlFreeDoc(document);
}

static json_object *parse_order(int number)
{
    char text[100];

    snprintf(text, sizeof text, "{\"id\": %d, \"items\": [1, 2, 3]}", number);
    return json_tokener_parse(text); /* @json */ /* @registry */
}

static void read_json(int number, bool leaks)
{
    json_object *order = parse_order(number);

    if (leaks)
        json_object_get(order);
    json_object_put(order);
}

static void register_order(int number, bool leaks)
{
    json_object_array_add(registry, parse_order(number));
    if (!leaks)
        json_object_array_del_idx(registry, json_object_array_length(registry) - 1, 1);
}

int main(int count, char **arguments)
{
    static const Kind kinds[] = {{"xml", read_xml, 2000},
                                 {"json", read_json, 2000},
                                 {"registry", register_order, 2000},
                                 {0}};

    registry = json_object_new_array();

    int status = count != 3 || serve_all(kinds, arguments);

    json_object_put(registry);
    return status;
}
