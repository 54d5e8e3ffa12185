#include "report/html/column.h"

struct Column {
    GString *steps;
    ULong latest;
};

static int print_column(json_object *object, struct printbuf *out, int level, int flags)
{
    const GString *steps = ((const Column *)json_object_get_userdata(object))->steps;

    (void)level, (void)flags;
    if (printbuf_strappend(out, "[") < 0 ||
        printbuf_memappend(out, steps->str, (int)MIN(steps->len, INT_MAX)) < 0 ||
        printbuf_strappend(out, "]") < 0)
        fail("the profile is too large for a page; try a smaller --depth");
    return 0;
}

static void delete_column(json_object *object, void *column)
{
    (void)object;
    g_string_free(((Column *)column)->steps, true);
    g_free(column);
}

Column *column_in(json_object *object, const char *key)
{
    Column *column = g_new0(Column, 1);

    column->steps = g_string_new(NULL);
    json_object_set_serializer(json_add_array(object, key), print_column, column, delete_column);
    return column;
}

void column_add(Column *column, Long number)
{
    char text[24];

    g_snprintf(text, sizeof text, ",%lld", (Long)((ULong)number - column->latest));
    g_string_append(column->steps, column->steps->len ? text : text + 1);
    column->latest = number;
}
