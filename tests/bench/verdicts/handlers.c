#include "client.h"

#define PCRE2_CODE_UNIT_WIDTH 8

#include <cairo.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <pcre2.h>
#include <unicode/ucol.h>

static struct event_base *loop;
static struct evbuffer *unsent;

static void match_path(int number, bool leaks)
{
    PCRE2_SPTR text = (PCRE2_SPTR) "^/item/(\\d+)$";
    PCRE2_SIZE offset;
    int error;
    pcre2_code *pattern = pcre2_compile(text, PCRE2_ZERO_TERMINATED, 0, &error, &offset, NULL);
    pcre2_match_data *match = pcre2_match_data_create(4, NULL); /* @match */

    pcre2_match(pattern, (PCRE2_SPTR) "/item/12", 8 - number % 2, 0, 0, match, NULL); /* @match */
    if (!leaks)
        pcre2_match_data_free(match);
    pcre2_code_free(pattern);
}

static void draw_badge(int number, bool leaks)
{
    cairo_surface_t *badge = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 48, 48);
    cairo_t *pen = cairo_create(badge); /* @badge */

    cairo_arc(pen, 24, 24, 4 + number % 20, 0, 6);
    cairo_stroke(pen);
    if (!leaks)
        cairo_destroy(pen);
    cairo_surface_destroy(badge);
}

static void compare_names(int number, bool leaks)
{
    UErrorCode status = U_ZERO_ERROR;
    UCollator *order = ucol_open(number % 2 ? "sv" : "es", &status); /* @collator */

    ucol_strcollUTF8(order, "Nora", -1, "Nuno", -1, &status);
    if (!leaks)
        ucol_close(order);
}

static void send_reply(evutil_socket_t socket, short events, void *reply)
{
    (void)socket;
    (void)events;
    evbuffer_drain(reply, evbuffer_get_length(reply));
}

/* A reply to a peer that has stalled stays queued. */
static void queue_reply(int number, bool leaks)
{
    struct evbuffer *reply = evbuffer_new();

    evbuffer_add_printf(leaks ? unsent : reply, "%700d\n", number); /* @reply */
    event_base_once(loop, -1, EV_TIMEOUT, send_reply, reply, &(struct timeval){.tv_usec = 100});
    event_base_dispatch(loop);
    evbuffer_free(reply);
}

int main(int count, char **arguments)
{
    static const Kind kinds[] = {{"match", match_path, 2000},
                                 {"badge", draw_badge, 600},
                                 {"collator", compare_names, 2000},
                                 {"reply", queue_reply, 1000},
                                 {0}};
    struct event_config *config = event_config_new();

    event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER);
    loop = event_base_new_with_config(config);
    event_config_free(config);
    unsent = evbuffer_new();

    int status = count != 3 || serve_all(kinds, arguments);

    evbuffer_free(unsent);
    event_base_free(loop);
    return status;
}
