/* Of 300 objects, a line keeps a reference to every third. The declarations stand in for GLib's
 * headers, so that only its libraries are needed for each target. */
#include "testing.h"

size_t g_object_get_type(void);
void *g_object_new(size_t type, const char *first_property, ...);
void *g_object_ref(void *object);
void g_object_unref(void *object);
void *g_ptr_array_new_with_free_func(void (*release)(void *));
void g_ptr_array_add(void *array, void *item);
void g_ptr_array_unref(void *array);

OPAQUE static void audit(void *item, int number)
{
    g_object_ref(item); /* @audit */
    if (number % 3 == 0)
        return;
    g_object_unref(item);
}

OPAQUE static void list_once(void *item)
{
    void *list = g_ptr_array_new_with_free_func(g_object_unref);

    g_ptr_array_add(list, g_object_ref(item));
    g_ptr_array_unref(list);
}

int main(void)
{
    for (int number = 0; number < 300; number++) {
        void *item = g_object_new(g_object_get_type(), NULL);

        audit(item, number);
        list_once(item);
        g_object_unref(item);
    }
    wipe_stack();
}
