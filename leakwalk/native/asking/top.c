#include "native/asking/top.h"

#include <stdio.h>
#include <unistd.h>

#include "core/base/text.h"
#include "native/asking/asked_process.h"
#include "native/asking/top_view.h"

enum { INTERVAL_MS = 1000, COLUMNS_SCROLLED = 20, ALL_ROWS = 1 << 28 };

static const char FIGURES[] = "figures";
static const char MARK[] = "mark top";

typedef struct {
    TopFigures figures;
    TopView view;
    Connection connection;
    const char *asked;  /* The question that is being answered, or NULL. */
    const char *wanted; /* The one that comes next, whether or not the figures are due. */
    const char *shown;  /* The one whose answer the page is for. */
    bool wants_mark;
    unsigned due;
} Top;

static void add_to_page(char *line, void *view)
{
    array_add(((TopView *)view)->page.lines, &(const char *){text_escaped(line, "")});
}

static void open_page(Top *top, const char *title, const char *question)
{
    top->view.page.title = title;
    top->view.page.first_row = top->view.page.first_column = 0;
    array_truncate(top->view.page.lines, 0);
    top->shown = top->wanted = question;
    if (question)
        array_add(top->view.page.lines, &(const char *){"Asking..."});
}

static void open_help(Top *top)
{
    static const char *const lines[] = {
        "Up, Down  select a line (also k, j, Page Up, Page Down, Home, End)",
        "Enter     its stacks",
        "w         why its blocks are still held",
        "v         the verdict: what is lost or keeps growing",
        "m         set a mark, and sort by growth since",
        "s r b g   sort by size, rate, blocks, or growth since the mark",
        "q         go back, or quit. The process runs on.",
        "",
        "Rates are of the last ten seconds or so. The charts cover the whole run.",
        "w and v walk the heap, which pauses the process.",
    };

    open_page(top, "Keys", NULL);
    array_add_many(top->view.page.lines, lines, COUNT_OF(lines));
}

static void ask_of_selected(Top *top, const char *title, const char *question)
{
    const char *label = top_view_selected(&top->view, &top->figures);

    if (label)
        open_page(top, text_format("%s %s", title, label), text_format("%s %s", question, label));
}

static void sort_by(Top *top, Order order)
{
    top->view.order = order;
    top->view.selected = NULL;
}

static void take_table_key(Top *top, int key)
{
    if (key == '\n' || key == '\r' || key == KEY_RIGHT)
        ask_of_selected(top, "The stacks of", "line");
    else if (key == 'w')
        ask_of_selected(top, "What holds the blocks of", "why line");
    else if (key == 'v')
        open_page(top, "The verdict so far", "summary");
    else if (key == '?' || key == 'h')
        open_help(top);
    else if (key == 'm')
        top->wants_mark = true;
    else if (key == 'g' && !top->figures.mark.name)
        top->view.notice = "There is no mark yet. m sets one.";
    else if (key == 's' || key == 'r' || key == 'b' || key == 'g')
        sort_by(top, key == 's'   ? BY_SIZE
                     : key == 'r' ? BY_RATE
                     : key == 'b' ? BY_BLOCKS
                                  : BY_GROWTH);
}

static void take_page_key(Top *top, int key)
{
    int *column = &top->view.page.first_column;

    if (key == KEY_RIGHT || (key == KEY_LEFT && *column))
        *column += key == KEY_RIGHT ? COLUMNS_SCROLLED : -COLUMNS_SCROLLED;
    else if (key == 'q' || key == KEY_ESCAPE || key == KEY_LEFT || key == '\n' || key == '\r')
        open_page(top, NULL, NULL);
}

static int rows_moved_by(int key, int page)
{
    switch (key) {
    case KEY_UP:
    case 'k':
        return -1;
    case KEY_DOWN:
    case 'j':
        return 1;
    case KEY_PAGE_UP:
        return -page;
    case KEY_PAGE_DOWN:
    case ' ':
        return page;
    case KEY_HOME:
        return -ALL_ROWS;
    default:
        return key == KEY_END ? ALL_ROWS : 0;
    }
}

static void take_key(Top *top, int key)
{
    int rows = rows_moved_by(key, top->view.rows_shown);

    top->view.notice = NULL;
    if (rows)
        top_view_move(&top->view, &top->figures, rows);
    else if (top->view.page.title)
        take_page_key(top, key);
    else
        take_table_key(top, key);
}

static void make_notice(char *line, void *view)
{
    ((TopView *)view)->notice = text_escaped(line, "");
}

static void take_answer(Top *top)
{
    if (top->asked == top->shown) {
        array_truncate(top->view.page.lines, 0);
        connection_each_line(&top->connection, add_to_page, &top->view);
    } else if (top->connection.reader.state == REPLY_FAILED) {
        connection_each_line(&top->connection, make_notice, &top->view);
    } else if (top->asked == FIGURES) {
        top_figures_take(&top->figures, &top->connection);
        top->view.notice = NULL;
    } else if (top->asked == MARK) {
        sort_by(top, BY_GROWTH);
    }
    top->due = platform_milliseconds() + (top->asked == MARK ? 0 : INTERVAL_MS);
    top->asked = NULL;
    connection_close(&top->connection);
}

static void ask_next(Top *top)
{
    top->asked = top->wants_mark ? MARK : top->wanted ?: FIGURES;
    if (!top->wants_mark)
        top->wanted = NULL;
    top->wants_mark = false;
    connection_open(&top->connection, top->asked, NULL);
}

/* One question at a time, so that a slow process is asked less often. Gives whether the process is
 * still there. */
static bool run(Top *top)
{
    for (bool is_readable = false;;) {
        int wait = (int)(top->due - platform_milliseconds());

        if (is_readable)
            connection_read(&top->connection);
        if (!top->asked && (top->wants_mark || top->wanted || wait <= 0))
            ask_next(top);
        if (top->asked && top->connection.reader.state != REPLY_UNFINISHED) {
            if (asked_process_has_ended())
                return false;
            take_answer(top);
            wait = 0;
        }
        top_view_draw(&top->view, &top->figures, screen_start(false));

        int key = terminal_wait(top->asked ? top->connection.descriptor : -1,
                                top->asked ? -1 : MAX(wait, 0), &is_readable);

        if (key == KEY_INPUT_ENDED || (key == 'q' && !top->view.page.title))
            return true;
        if (key != KEY_NONE)
            take_key(top, key);
    }
}

static bool ask_and_wait(TopFigures *figures)
{
    Connection connection;
    bool has_succeeded = connection_ask(&connection, FIGURES, NULL);

    if (has_succeeded)
        top_figures_take(figures, &connection);
    else
        connection_print(&connection);
    connection_close(&connection);
    return has_succeeded;
}

int top(int pid)
{
    Top top = {.view.page.lines = NEW_ARRAY(const char *)};
    bool has_terminal = terminal_is_usable();

    connection_find_process(pid);
    if (!ask_and_wait(&top.figures))
        return 1;
    if (has_terminal) {
        top.due = platform_milliseconds() + INTERVAL_MS;
        terminal_enter();

        bool goes_on = run(&top);

        terminal_leave();
        if (goes_on)
            return 0;
        printf("The process has ended. Its last figures:\n");
        fflush(stdout);
    } else {
        usleep(INTERVAL_MS * 1000);
        if (!ask_and_wait(&top.figures))
            return 1;
    }

    Screen screen = screen_start(true);

    screen.rows -= has_terminal; /* For the line above. The prompt takes that of the keys. */
    top_view_draw(&top.view, &top.figures, screen);
    return 0;
}
