#include "native/asking/top_figures.h"

#include <stdlib.h>

#include "core/base/text.h"

/* No sum or product of those who use it can overflow. */
static Long take_number(char **rest)
{
    const Long most = 1LL << 50;
    Long number = strtoll(*rest, rest, 10);

    *rest += **rest == ' ';
    return MAX(MIN(number, most), -most);
}

static Long take_amount(char **rest)
{
    Long number = take_number(rest);

    return MAX(number, 0);
}

static void read_line(TopFigures *figures, char *rest, bool is_growth)
{
    Long bytes = take_number(&rest);
    Long blocks = take_number(&rest);
    const char *label = text_intern(rest);
    TopLine *line = HASH_NODE(TopLine, figures->lines, (uintptr_t)label);

    line->label = label;
    *(is_growth ? &line->growth : &line->bytes) = bytes;
    if (!is_growth)
        line->blocks = blocks;
}

static void read_record(char *rest, void *data)
{
    TopFigures *figures = data;
    const char *word = strsep(&rest, " ");

    if (!rest)
        return;
    if (strcmp(word, "command") == 0) {
        figures->command = text_intern(rest);
    } else if (strcmp(word, "heap") == 0) {
        figures->totals[TOTAL_HEAP].bytes = take_amount(&rest);
        figures->blocks = take_amount(&rest);
        figures->peak = take_amount(&rest);
    } else if (strcmp(word, "reading") == 0) {
        TopReading reading = {.time = take_amount(&rest)};

        for (unsigned total = 0; total < TOTALS; total++)
            reading.bytes[total] = take_amount(&rest);
        array_add(figures->readings, &reading);
        figures->totals[TOTAL_RESIDENT].bytes = reading.bytes[TOTAL_RESIDENT];
        figures->now = MAX(figures->now, reading.time);
    } else if (strcmp(word, "mark") == 0) {
        figures->mark.time = take_amount(&rest);
        figures->totals[TOTAL_HEAP].growth = take_number(&rest);
        figures->mark.name = text_intern(rest);
    } else if (strcmp(word, "line") == 0 || strcmp(word, "growth") == 0) {
        read_line(figures, rest, *word == 'g');
    }
}

static void update_rate(const TopFigures *figures, TopLine *line)
{
    unsigned latest = figures->answers % ANSWERS_KEPT;
    unsigned oldest = figures->answers < ANSWERS_KEPT ? 0 : (latest + 1) % ANSWERS_KEPT;
    unsigned milliseconds = figures->asked_at[latest] - figures->asked_at[oldest];

    line->series.bytes[latest] = line->bytes;
    line->rate =
        milliseconds ? (line->bytes - line->series.bytes[oldest]) * 1000 / milliseconds : 0;
}

/* The tool's clock stands still while the program sleeps, so ours moves `now` on too. */
void top_figures_take(TopFigures *figures, Connection *answer)
{
    unsigned now = platform_milliseconds();

    if (figures->answers)
        figures->now += now - figures->asked_at[(figures->answers - 1) % ANSWERS_KEPT];
    figures->asked_at[figures->answers % ANSWERS_KEPT] = now;
    array_delete(figures->readings);
    figures->readings = NEW_ARRAY(TopReading);
    figures->mark.name = NULL;
    for (unsigned i = 0; i < figures->lines.count; i++) {
        TopLine *line = HASH_AT(TopLine, figures->lines, i);

        line->bytes = line->blocks = line->growth = 0;
    }
    connection_each_line(answer, read_record, figures);
    for (unsigned i = 0; i < figures->lines.count; i++)
        update_rate(figures, HASH_AT(TopLine, figures->lines, i));
    for (unsigned total = 0; total < TOTALS; total++)
        update_rate(figures, &figures->totals[total]);
    figures->answers++;
}

static Long key_of(const TopLine *line, Order order)
{
    return (Long[]){line->bytes, line->rate, line->blocks, line->growth}[order];
}

static int most_first(const void *first, const void *second, void *order)
{
    const TopLine *one = *(TopLine *const *)first;
    const TopLine *other = *(TopLine *const *)second;

    return THREE_WAY(key_of(other, *(Order *)order), key_of(one, *(Order *)order))
               ?: THREE_WAY(other->bytes, one->bytes) ?: strcmp(one->label, other->label);
}

Array *top_figures_sorted(const TopFigures *figures, Order order)
{
    Array *lines = NEW_ARRAY(TopLine *);

    for (unsigned i = 0; i < figures->lines.count; i++) {
        TopLine *line = HASH_AT(TopLine, figures->lines, i);

        if (line->bytes || line->blocks || line->growth || line->rate)
            array_add(lines, &line);
    }
    if (lines->count)
        qsort_r(lines->elements, lines->count, sizeof(TopLine *), most_first, &order);
    return lines;
}
