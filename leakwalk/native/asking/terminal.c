#include "native/asking/terminal.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#include "core/base/text.h"
#include "native/observer/base/host.h"

#define CSI "\033["

static struct {
    bool is_entered;
    struct termios usual;
    int signals;
    Array *shown; /* The lines of the latest screen, or NULL if they may have been disturbed. */
} terminal = {.signals = -1};

bool terminal_is_usable(void)
{
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
           strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

static void send_text(const char *text)
{
    write_whole(STDOUT_FILENO, text, strlen(text));
}

static void delete_lines(Array *lines)
{
    for (size_t i = 0; i < array_size(lines); i++)
        platform_release(*ARRAY_AT(char *, lines, i));
    array_delete(lines);
}

static void remember_shown(Array *lines)
{
    delete_lines(terminal.shown);
    terminal.shown = lines;
}

/* The other screen, with no cursor and no wrapping. */
static void take_over(void)
{
    struct termios raw = terminal.usual;

    raw.c_lflag &= ~(ICANON | ECHO);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    if (!terminal.is_entered)
        send_text(CSI "?1049h");
    send_text(CSI "?25l" CSI "?7l");
    terminal.is_entered = true;
    remember_shown(NULL);
}

/* A terminal that has no other screen is left with the cursor on an empty last row. */
void terminal_leave(void)
{
    if (!terminal.is_entered)
        return;
    terminal.is_entered = false;
    send_text(CSI "m" CSI "999H" CSI "K" CSI "?7h" CSI "?25h" CSI "?1049l");
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal.usual);
}

/* In the background, tcdrain stops us until the modes are no longer those of the shell's editor. */
void terminal_enter(void)
{
    static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGCONT, SIGWINCH};
    sigset_t signals;

    tcdrain(STDIN_FILENO);
    sigemptyset(&signals);
    for (unsigned i = 0; i < COUNT_OF(handled); i++)
        sigaddset(&signals, handled[i]);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    terminal.signals = signalfd(-1, &signals, SFD_CLOEXEC);
    if (terminal.signals < 0 || tcgetattr(STDIN_FILENO, &terminal.usual) != 0)
        fail(1, "error: cannot set the terminal up: %s", strerror(errno));
    atexit(terminal_leave);
    take_over();
}

/* Each that stops or ends us does so in its usual way, with the terminal put back. */
static void take_signal(void)
{
    struct signalfd_siginfo info;
    sigset_t only;

    if (read(terminal.signals, &info, sizeof info) != sizeof info)
        return;
    if (info.ssi_signo != SIGWINCH && info.ssi_signo != SIGCONT) {
        terminal_leave();
        sigemptyset(&only);
        sigaddset(&only, (int)info.ssi_signo);
        raise((int)info.ssi_signo);
        sigprocmask(SIG_UNBLOCK, &only, NULL);
        sigprocmask(SIG_BLOCK, &only, NULL);
    }
    take_over();
}

/* The rest of a key's sequence follows at once, or over a slow line nearly so. */
static int next_byte(void)
{
    enum { PATIENCE_MS = 100 };
    uint8_t byte;

    return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, PATIENCE_MS) == 1 &&
                   read(STDIN_FILENO, &byte, 1) == 1
               ? byte
               : KEY_INPUT_ENDED;
}

static int read_sequence(void)
{
    static const int by_number[] = {KEY_NONE,    KEY_HOME,      KEY_NONE, KEY_NONE, KEY_END,
                                    KEY_PAGE_UP, KEY_PAGE_DOWN, KEY_HOME, KEY_END};
    static const int by_letter[] = {KEY_UP,   KEY_DOWN, KEY_RIGHT, KEY_LEFT,
                                    KEY_NONE, KEY_END,  KEY_NONE,  KEY_HOME};
    int byte = next_byte();
    unsigned number = 0;

    if (byte != '[' && byte != 'O')
        return KEY_ESCAPE;
    while ((byte = next_byte()) >= '0' && byte <= ';')
        number = number * 10 + byte - '0';
    if (byte == '~')
        return number < COUNT_OF(by_number) ? by_number[number] : KEY_NONE;
    return byte >= 'A' && byte <= 'H' ? by_letter[byte - 'A'] : KEY_NONE;
}

int terminal_wait(int descriptor, int milliseconds, bool *is_readable)
{
    struct pollfd events[] = {
        {descriptor, POLLIN, 0}, {terminal.signals, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};

    poll(events, COUNT_OF(events), milliseconds);
    *is_readable = events[0].revents;
    if (events[1].revents)
        take_signal();
    if (events[1].revents || !events[2].revents)
        return KEY_NONE;

    int key = next_byte();

    return key == '\033' ? read_sequence() : key;
}

/* A serial line has no size of its own. */
static int size_or(int size, const char *variable, int usual)
{
    enum { MOST = 1000 };
    ULong given;

    return MIN(size, MOST)
               ?: text_to_number(getenv(variable) ?: "", MOST, &given) && given ? (int)given
                                                                                : usual;
}

Screen screen_start(bool is_plain)
{
    enum { ROWS = 24, COLUMNS = 80 };
    static bool has_locale;
    struct winsize size = {0};

    has_locale = has_locale || setlocale(LC_CTYPE, "");
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return (Screen){size_or(size.ws_row, "LINES", ROWS), size_or(size.ws_col, "COLUMNS", COLUMNS),
                    is_plain, strcmp(nl_langinfo(CODESET), "UTF-8") == 0, NEW_ARRAY(char *)};
}

/* Gives the columns that are left. */
static int add_fitting(Buffer *line, const char *text, int columns)
{
    for (size_t length; *text; text += length) {
        wchar_t character;

        length = mbrtowc(&character, text, strnlen(text, MB_CUR_MAX), &(mbstate_t){0});

        int width = length > MB_CUR_MAX ? -1 : wcwidth(character);

        if (abs(width) > columns)
            break;
        length = width < 0 ? 1 : length;
        line->out.write(&line->out, width < 0 ? "?" : text, length);
        columns -= abs(width);
    }
    return columns;
}

void screen_add(Screen *screen, Style style, const char *format, ...)
{
    static const char *const sequences[] = {"", CSI "1m", CSI "7m", CSI "36m"};
    va_list arguments;

    if (screen_rows_left(screen) <= 0)
        return;
    Buffer text = buffer_start();
    Buffer line = buffer_start();

    va_start(arguments, format);
    platform_print(&text.out, format, arguments);
    va_end(arguments);
    if (screen->is_plain) {
        add_fitting(&line, buffer_text(&text), INT32_MAX);
    } else {
        if (style != STYLE_COLOUR || !*(getenv("NO_COLOR") ?: ""))
            print(&line.out, "%s", sequences[style]);

        int left = add_fitting(&line, buffer_text(&text), screen->columns);

        print(&line.out, "%*s" CSI "m", style == STYLE_REVERSE ? left : 0, "");
    }
    array_add(screen->lines, &(char *){text_copy(buffer_text(&line))});
    buffer_destroy(&text);
    buffer_destroy(&line);
}

static const char *line_at(const Array *lines, size_t row)
{
    return row < array_size(lines) ? *ARRAY_AT(char *, lines, row) : "";
}

void screen_show(Screen *screen)
{
    Buffer changes = buffer_start();

    for (int row = 0; row < screen->rows; row++) {
        const char *line = line_at(screen->lines, row);

        if (screen->is_plain && row < (int)array_size(screen->lines))
            print(&changes.out, "%s\n", line);
        if (!screen->is_plain &&
            (!terminal.shown || strcmp(line, line_at(terminal.shown, row)) != 0))
            print(&changes.out, CSI "%dH" CSI "K%s", row + 1, line);
    }
    send_text(buffer_text(&changes));
    buffer_destroy(&changes);
    remember_shown(screen->lines);
}
