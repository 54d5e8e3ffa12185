/* The terminal as a whole screen, through termios and ANSI's sequences. It is put back as it was
 * whenever the program ends or is stopped from the keyboard. */
#pragma once

#include "core/base/output.h"

/* Any other key is its byte. */
enum {
    KEY_NONE = 256,
    KEY_UP,
    KEY_DOWN,
    KEY_LEFT,
    KEY_RIGHT,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
    KEY_HOME,
    KEY_END,
    KEY_ESCAPE,
    KEY_INPUT_ENDED,
};

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_REVERSE, STYLE_COLOUR } Style;

typedef struct {
    int rows, columns;
    bool is_plain; /* Lines of any length and with no styles, for a pipe or a file. */
    bool has_unicode;
    Array *lines; /* Of char *, ready to send. */
} Screen;

/* Whether standard input and output are a terminal that can do it. */
bool terminal_is_usable(void);
void terminal_enter(void);
void terminal_leave(void);

/* Waits for a key, a new size, `descriptor` (or -1) to be readable, or for the time to pass (or
 * -1).
 */
int terminal_wait(int descriptor, int milliseconds, bool *is_readable);

/* An empty one, of the terminal's size unless it is plain. */
Screen screen_start(bool is_plain);

/* Adds a row, cut to fit, if there is room. What cannot be printed becomes a question mark. */
void screen_add(Screen *screen, Style style, const char *format, ...) PRINTF_LIKE(3, 4);

static inline int screen_rows_left(const Screen *screen)
{
    return screen->rows - (int)array_size(screen->lines);
}

/* Sends the rows that have changed, and destroys it. */
void screen_show(Screen *screen);
