#include "client.h"

#include <ft2build.h>
#include <glib-object.h>
#include <gmp.h>
#include <jansson.h>
#include <uv.h>
#include FT_FREETYPE_H

static void open_session(int number, bool leaks)
{
    static GHashTable *sessions;
    char *key = g_strdup_printf("%0300d", number); /* @table */

    sessions = sessions ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(sessions, key);
    if (!leaks)
        g_hash_table_remove(sessions, key);
}

static void ignore(void)
{
}

static void watch_settings(int number, bool leaks)
{
    static GObject *settings;

    settings = settings ?: g_object_new(G_TYPE_OBJECT, NULL);

    gulong handler = g_signal_connect(settings, "notify", ignore, &number); /* @signal */

    if (!leaks)
        g_signal_handler_disconnect(settings, handler);
}

static void answer(int number, bool leaks)
{
    json_t *reply = json_object();
    json_t *body = json_pack("{si}", "number", number); /* @value */

    json_object_set(reply, "body", body);
    if (!leaks)
        json_decref(body);
    free(json_dumps(reply, 0));
    json_decref(reply);
}

static void measure_glyph(int number, bool leaks)
{
    static const char font[] = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";
    static FT_Library library;
    FT_Face face;

    if (!library)
        FT_Init_FreeType(&library);
    if (FT_New_Face(library, font, 0, &face)) /* @face */
        abort();
    FT_Set_Pixel_Sizes(face, 0, 12);                           /* @face */
    FT_Load_Char(face, 'a' + number % 26, FT_LOAD_NO_HINTING); /* @face */
    if (!leaks)
        FT_Done_Face(face);
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

/* A timer that is only stopped stays in its loop's list. */
static void time_request(int number, bool leaks)
{
    uv_timer_t *timer = malloc(sizeof *timer); /* @timer */

    uv_timer_init(uv_default_loop(), timer);
    uv_timer_start(timer, (uv_timer_cb)ignore, 1000 + number, 0);
    uv_timer_stop(timer);
    if (!leaks)
        uv_close((uv_handle_t *)timer, free_handle);
    uv_run(uv_default_loop(), UV_RUN_NOWAIT);
}

static void raise_to_power(int number, bool leaks)
{
    mpz_t power;

    mpz_init(power);
    mpz_ui_pow_ui(power, 3, 500 + number % 50); /* @power */
    if (!leaks)
        mpz_clear(power);
}

int main(int count, char **arguments)
{
    static const Kind kinds[] = {{"table", open_session, 8000},
                                 {"signal", watch_settings, 4000},
                                 {"value", answer, 4000},
                                 {"face", measure_glyph, 500},
                                 {"timer", time_request, 8000},
                                 {"power", raise_to_power, 4000},
                                 {0}};

    return count != 3 || serve_all(kinds, arguments);
}
