/* GLib frees these holders, and the program is at fault. The release belongs by the line that is
 * tagged with the size of the blocks. */
#include <glib-object.h>

typedef struct {
    GObject parent;
    char *title;
} Page;

typedef GObjectClass PageClass;

G_DEFINE_TYPE(Page, page, G_TYPE_OBJECT)

static void page_finalize(GObject *object)
{
    G_OBJECT_CLASS(page_parent_class)->finalize(object); /* @501 */
}

static void page_class_init(PageClass *class)
{
    class->finalize = page_finalize;
}

static void page_init(Page *page)
{
    page->title = g_malloc0(501);
    g_object_set_data(&page->parent, "page", "first");
}

int main(void)
{
    for (int round = 0; round < 5; round++) {
        GPtrArray *lines = g_ptr_array_new();

        g_object_unref(g_object_new(page_get_type(), NULL));
        g_ptr_array_add(lines, g_malloc0(502));
        g_ptr_array_free(lines, TRUE); /* @502 */
    }
    return 0;
}
