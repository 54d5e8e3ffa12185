#include "client.h"

#include <archive_entry.h>
#include <curses.h>
#include <gnutls/gnutls.h>
#include <pango/pangocairo.h>
#include <zstd.h>

static void accept_client(int number, bool leaks)
{
    gnutls_session_t session;

    gnutls_init(&session, number % 2 ? GNUTLS_SERVER : GNUTLS_CLIENT); /* @session */
    gnutls_set_default_priority(session);                              /* @session */
    if (!leaks)
        gnutls_deinit(session);
}

static void compress(int number, bool leaks)
{
    ZSTD_CCtx *context = ZSTD_createCCtx(); /* @compressor */
    char packed[100];

    ZSTD_compressCCtx(context, packed, sizeof packed, &number, sizeof number, 1);
    if (!leaks)
        ZSTD_freeCCtx(context);
}

/* The screen keeps a list of its windows. */
static void show_pane(int number, bool leaks)
{
    if (number == 1 && !newterm("vt100", stdout, stdin))
        abort();

    WINDOW *pane = newwin(3, 30, 1, 1); /* @pane */

    wprintw(pane, "request %d", number);
    wrefresh(pane);
    if (!leaks)
        delwin(pane);
}

static void add_file(int number, bool leaks)
{
    struct archive_entry *entry = archive_entry_new(); /* @entry */

    archive_entry_set_pathname(entry, "logs/today");
    archive_entry_set_size(entry, number);
    if (!leaks)
        archive_entry_free(entry);
}

static void measure_text(int number, bool leaks)
{
    static PangoContext *context;
    int width;

    context = context ?: pango_font_map_create_context(pango_cairo_font_map_get_default());

    PangoLayout *layout = pango_layout_new(context); /* @layout */

    pango_layout_set_text(layout, "A line of the invoice", 10 + number % 10);
    pango_layout_get_size(layout, &width, NULL);
    if (!leaks)
        g_object_unref(layout);
}

int main(int count, char **arguments)
{
    static const Kind kinds[] = {{"session", accept_client, 600}, {"compressor", compress, 1000},
                                 {"pane", show_pane, 2000},       {"entry", add_file, 2000},
                                 {"layout", measure_text, 1500},  {0}};

    return count != 3 || serve_all(kinds, arguments);
}
