/* Serves requests with GLib, and keeps a session for each. With an argument it removes old ones. */
#include <glib.h>

GHashTable *sessions;

int main(int count, char **arguments)
{
    (void)arguments;
    sessions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int id = 0; id < 20000; id++) {
        g_autoptr(GString) request = g_string_new("GET /");
        g_autofree char *old = g_strdup_printf("user-%d", id - 100);
        char *session = g_malloc0(200); /* @session */

        g_string_append_printf(request, "%d", id);
        g_hash_table_insert(sessions, g_strdup_printf("user-%d", id), session);
        if (count > 1)
            g_hash_table_remove(sessions, old);
    }
    return 0;
}
