#include "client.h"

#include <gtk/gtk.h>

static GtkWidget *picture;

static void show_frame(int number, bool leaks)
{
    GdkPixbuf *frame = gdk_pixbuf_new(GDK_COLORSPACE_RGB, FALSE, 8, 64, 64); /* @gtk */

    gdk_pixbuf_fill(frame, (guint32)number << 8);
    gtk_image_set_from_pixbuf(GTK_IMAGE(picture), frame);
    if (!leaks)
        g_object_unref(frame);
    g_usleep(1000);
    while (gtk_events_pending())
        gtk_main_iteration();
}

int main(int count, char **arguments)
{
    static const Kind kinds[] = {{"gtk", show_frame, 200}, {0}};

    gtk_init(NULL, NULL);

    GtkWidget *window = gtk_window_new(GTK_WINDOW_POPUP);

    picture = gtk_image_new();
    gtk_container_add(GTK_CONTAINER(window), picture);
    gtk_widget_show_all(window);
    return count != 3 || serve_all(kinds, arguments);
}
