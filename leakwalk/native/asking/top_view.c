#include "native/asking/top_view.h"

#include <stdlib.h>

#include "core/base/text.h"
#include "native/observer/process/proc.h"

enum { NARROW = 60, CHART_GAP = 2 };

static BriefText brief_size(Long bytes, bool has_sign)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB"};
    const char *sign = bytes < 0 ? "-" : has_sign && bytes ? "+" : "";
    double amount = (double)llabs(bytes) / 1024;
    unsigned unit = 0;

    if (llabs(bytes) < 1024)
        return brief_format("%s%lld B", sign, llabs(bytes));
    for (; amount >= 999.95 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1024;
    return brief_format("%s%.1f %s", sign, amount, units[unit]);
}

static BriefText brief_rate(const TopFigures *figures, const TopLine *line)
{
    return figures->answers < 2 ? brief_format("%s", "...")
                                : brief_format("%s/s", brief_size(line->rate, true).text);
}

static BriefText brief_time(Long milliseconds)
{
    Long seconds = milliseconds / 1000;

    return brief_format("%lld:%02lld:%02lld", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

/* Code with no source lines is "(in /FOLDERS/OBJECT)", and the folders would fill the row. */
static const char *without_folders(const char *text)
{
    static const char opening[] = "(in ";
    const char *path = strstr(text, "(in /");

    if (!path)
        return text;
    path += strlen(opening);

    const char *name = (const char *)memrchr(path, '/', strcspn(path, ")")) + 1;

    return text_format("%s%s", text_intern_part(text, path - text), name);
}

/* Fills in the most that a total was during each column, and gives the most of all. */
static Long chart_columns(const TopFigures *figures, unsigned total, Long *columns, int width)
{
    Long level = 0;
    Long most = 0;
    size_t next = 0;

    for (int column = 0; column < width; column++) {
        Long end = figures->now * (column + 1) / width;

        columns[column] = level;
        for (bool is_first = true; next < array_size(figures->readings); next++, is_first = false) {
            const TopReading *reading = ARRAY_AT(TopReading, figures->readings, next);

            if (reading->time > end)
                break;
            level = reading->bytes[total];
            columns[column] = is_first ? level : MAX(columns[column], level);
        }
        most = MAX(most, columns[column]);
    }
    return most;
}

static const char *bar_part(const Screen *screen, Long eighths)
{
    static const char *const blocks[] = {" ",      "\u2581", "\u2582", "\u2583", "\u2584",
                                         "\u2585", "\u2586", "\u2587", "\u2588"};
    static const char *const letters[] = {" ", "_", "_", ".", ".", ":", ":", "#", "#"};

    return (screen->has_unicode ? blocks : letters)[MAX(MIN(eighths, 8), 0)];
}

static BriefText brief_scale(const TopFigures *figures, Long most)
{
    return brief_format("0 to %s, over %s", brief_size(most, false).text,
                        brief_time(figures->now).text);
}

/* Side by side, each from zero to its own most, and from the start to now. */
static void draw_charts(Screen *screen, const TopFigures *figures, int width, int height)
{
    Long *columns = NEW_ZEROED(Long, (size_t)TOTALS * width);
    Long most[TOTALS];

    for (unsigned total = 0; total < TOTALS; total++)
        most[total] = chart_columns(figures, total, columns + (size_t)total * width, width);
    for (Long below = (height - 1) * 8LL; below >= 0; below -= 8) {
        Buffer row = buffer_start();

        for (int i = 0; i < TOTALS * width; i++) {
            Long top = MAX(most[i / width], 1);

            print(&row.out, "%*s%s", i == width ? CHART_GAP : 0, "",
                  bar_part(screen, (columns[i] * height * 8 + top - 1) / top - below));
        }
        screen_add(screen, STYLE_COLOUR, "%s", buffer_text(&row));
        buffer_destroy(&row);
    }
    screen_add(screen, STYLE_PLAIN, "%-*s%s", width + CHART_GAP, brief_scale(figures, most[0]).text,
               brief_scale(figures, most[1]).text);
    platform_release(columns);
}

static void draw_totals(Screen *screen, const TopFigures *figures)
{
    enum { LEAST_ROWS_WITH_CHARTS = 14, TALLEST_CHART = 8 };
    static const char *const names[] = {"Heap", "Resident"};
    int width = (screen->columns - CHART_GAP) / TOTALS;
    BriefText totals[TOTALS];

    for (unsigned total = 0; total < TOTALS; total++)
        totals[total] = brief_format("%s %s, %s", names[total],
                                     brief_size(figures->totals[total].bytes, false).text,
                                     brief_rate(figures, &figures->totals[total]).text);
    screen_add(screen, STYLE_BOLD, "Process %d: %s", proc.pid, figures->command ?: "");
    if (screen->columns < NARROW) {
        for (unsigned total = 0; total < TOTALS; total++)
            screen_add(screen, STYLE_PLAIN, "%s", totals[total].text);
        return;
    }
    screen_add(screen, STYLE_BOLD, "%-*s%s", width + CHART_GAP, totals[0].text, totals[1].text);
    if (screen->rows >= LEAST_ROWS_WITH_CHARTS && !screen->is_plain)
        draw_charts(screen, figures, width, MIN(screen->rows / 5, TALLEST_CHART));

    BriefText blocks = brief_format("%s block%s, peak %s.", text_number(figures->blocks),
                                    plural(figures->blocks), brief_size(figures->peak, false).text);

    if (figures->mark.name)
        screen_add(screen, STYLE_PLAIN, "%s %s since mark '%s' at %s.", blocks.text,
                   brief_size(figures->totals[TOTAL_HEAP].growth, true).text, figures->mark.name,
                   brief_time(figures->mark.time).text);
    else
        screen_add(screen, STYLE_PLAIN, "%s", blocks.text);
}

/* The line's name needs the room most, so a column that does not sort may be left out. */
static void add_row(Screen *screen, Style style, Order order, bool has_mark, const BriefText *cells,
                    const char *label)
{
    static const int widths[] = {10, 13, 11, 12};
    const int least_columns[] = {[BY_SIZE] = 0,
                                 [BY_RATE] = 50,
                                 [BY_BLOCKS] = has_mark ? 100 : 76,
                                 [BY_GROWTH] = has_mark ? 76 : INT32_MAX};
    Buffer row = buffer_start();

    for (Order column = 0; column < COUNT_OF(widths); column++) {
        if (column == order || screen->columns >= least_columns[column])
            print(&row.out, "%*s", widths[column], cells[column].text);
    }
    screen_add(screen, style, "%s  %s", buffer_text(&row), without_folders(label));
    buffer_destroy(&row);
}

static int row_of(const Array *lines, const char *label)
{
    for (size_t i = 0; i < array_size(lines); i++) {
        if ((*ARRAY_AT(TopLine *, lines, i))->label == label)
            return (int)i;
    }
    return 0;
}

static int within(int number, int least, int most)
{
    return MAX(MIN(number, most), least);
}

static void draw_table(Screen *screen, TopView *view, const TopFigures *figures)
{
    static const char *const names[] = {"SIZE", "RATE", "BLOCKS", "SINCE MARK"};
    Array *lines = top_figures_sorted(figures, view->order);
    int selected = screen->is_plain ? 0 : row_of(lines, view->selected);
    BriefText headings[COUNT_OF(names)];

    for (Order order = 0; order < COUNT_OF(names); order++)
        headings[order] = brief_format("%s%s", order == view->order ? "*" : "", names[order]);
    add_row(screen, STYLE_BOLD, view->order, figures->mark.name, headings, "LINE");
    view->rows_shown = MAX(screen_rows_left(screen) - 1, 1);
    view->first_row = within(MIN(view->first_row, (int)lines->count - view->rows_shown),
                             MAX(selected - view->rows_shown + 1, 0), selected);
    for (int row = view->first_row;
         row < MIN(view->first_row + view->rows_shown, (int)lines->count); row++) {
        const TopLine *line = *ARRAY_AT(TopLine *, lines, row);
        BriefText cells[] = {brief_size(line->bytes, false), brief_rate(figures, line),
                             brief_number(line->blocks), brief_size(line->growth, true)};

        add_row(screen, row == selected ? STYLE_REVERSE : STYLE_PLAIN, view->order,
                figures->mark.name, cells, line->label);
    }
    array_delete(lines);
}

static void draw_page(Screen *screen, TopView *view)
{
    int count = (int)array_size(view->page.lines);

    view->rows_shown = MAX(screen->rows - 2, 1);
    view->page.first_row = within(view->page.first_row, 0, count - view->rows_shown);

    int end = MIN(view->page.first_row + view->rows_shown, count);

    screen_add(screen, STYLE_REVERSE, "%s%s",
               count > view->rows_shown
                   ? text_brief("[%d-%d of %d] ", view->page.first_row + 1, end, count)
                   : "",
               without_folders(view->page.title));
    for (int row = view->page.first_row; row < end; row++) {
        const char *line = without_folders(*ARRAY_AT(const char *, view->page.lines, row));

        screen_add(screen, STYLE_PLAIN, "%s", line + strnlen(line, view->page.first_column));
    }
}

static const char *keys_for(const TopView *view, int columns)
{
    static const char all[] =
        "Enter stacks  w why held  m mark  s r b g sort  v verdict  ? help  q quit";

    if (view->page.title)
        return "q back  arrows scroll";
    return columns >= (int)strlen(all) ? all : "? help  q quit";
}

void top_view_draw(TopView *view, const TopFigures *figures, Screen screen)
{
    if (view->page.title && !screen.is_plain) {
        draw_page(&screen, view);
    } else {
        draw_totals(&screen, figures);
        draw_table(&screen, view, figures);
    }
    if (!screen.is_plain) {
        while (screen_rows_left(&screen) > 1)
            screen_add(&screen, STYLE_PLAIN, "%s", "");
        screen_add(&screen, view->notice ? STYLE_BOLD : STYLE_COLOUR, "%s",
                   view->notice ?: keys_for(view, screen.columns));
    }
    screen_show(&screen);
}

/* The label so many rows from the selected one. */
static const char *label_after(const TopView *view, const TopFigures *figures, int rows)
{
    Array *lines = top_figures_sorted(figures, view->order);
    int row = within(row_of(lines, view->selected) + rows, 0, (int)lines->count - 1);
    const char *label = lines->count ? (*ARRAY_AT(TopLine *, lines, row))->label : NULL;

    array_delete(lines);
    return label;
}

void top_view_move(TopView *view, const TopFigures *figures, int rows)
{
    if (view->page.title)
        view->page.first_row += rows;
    else
        view->selected = label_after(view, figures, rows);
}

const char *top_view_selected(const TopView *view, const TopFigures *figures)
{
    return label_after(view, figures, 0);
}
