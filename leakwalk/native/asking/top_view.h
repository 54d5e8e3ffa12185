/* Draws --top: the totals with their charts and the table of lines, or else a page of text. */
#pragma once

#include "native/asking/terminal.h"
#include "native/asking/top_figures.h"

typedef struct {
    Order order;
    const char *selected; /* A line's label, or NULL for whichever is first. */
    int first_row;
    const char *notice; /* Shown in place of the keys, or NULL. */

    struct {
        const char *title; /* NULL while the table is shown. */
        Array *lines;      /* Of const char *. */
        int first_row, first_column;
    } page;

    int rows_shown; /* Of the table or the page, as last drawn. */
} TopView;

/* Scrolls, if the view would be out of range. */
void top_view_draw(TopView *view, const TopFigures *figures, Screen screen);

/* Moves by so many rows, in the table or the page. */
void top_view_move(TopView *view, const TopFigures *figures, int rows);

/* NULL if there are no lines. */
const char *top_view_selected(const TopView *view, const TopFigures *figures);
