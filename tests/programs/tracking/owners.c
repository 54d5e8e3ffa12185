/* In each case the last pointer to go, or the last code to use it, is not at fault. Five blocks of
 * a size of its own are lost, and the release belongs by the line that is tagged with that size. */
#include "testing.h"

#include <stdlib.h>
#include <string.h>

#if defined(__clang__)
#else
#endif

enum { ROUNDS = 5 };

volatile int work;
void *(*volatile copy)(void *, const void *, size_t) = memcpy;

OPAQUE void *make(size_t size)
{
    void *block = calloc(1, size);

    work++;
    return block;
}

OPAQUE void note(int what)
{
    work += what;
}

struct entry {
    int key;
    struct entry *next;
};

struct list {
    struct entry *first;
    int count;
};

OPAQUE void remove_entry(struct list *list, struct entry *previous, struct entry *entry)
{
    if (previous) {
        previous->next = entry->next;
    } else {
        note(1);
        note(2);
        note(3);
        list->first = entry->next;
    }
    list->count--; /* @401 */
    note(4);
    note(5);
}

OPAQUE void use_list(void)
{
    struct list *list = make(sizeof *list);

    list->first = make(sizeof(struct entry));
    list->first->next = make(401);
    remove_entry(list, list->first, list->first->next);
    free(list->first);
    free(list);
    work++;
}

struct page {
    char *title;
};

OPAQUE void set_title(struct page *page, int is_wanted)
{
    char *old = page->title;

    if (is_wanted) {
        page->title = make(16);
    } else {
        note(1);
        note(2);
        page->title = NULL;
        note(3);
    }
    note(old != NULL); /* @402 */
}

OPAQUE void use_page(void)
{
    struct page *page = make(sizeof *page);

    page->title = make(402);
    set_title(page, 1);
    free(page->title);
    free(page);
    work++;
}

OPAQUE int measure(const char *text)
{
    return work += text[0];
}

int (*volatile parse)(const char *) = measure;

/* Its callee cannot be known from the code, and so might keep the pointer. */
OPAQUE int load(void)
{
    char *text = make(403);
    int status = parse(text);

    if (status == -1) /* @403 */
        return -1;
    note(1);
    note(2);
    note(3);
    note(4);
    note(5);
    return work;
}

OPAQUE int read_line(int number, char **line, size_t *length)
{
    *length = 404;
    *line = make(*length);
    return number < 0;
}

OPAQUE void read_last_line(void)
{
    char *line;
    size_t length;

    for (volatile int number = 0; number < 1; number++) {
        int has_failed = read_line(number, &line, &length);

        measure(line);
        note(has_failed); /* @404 */
    }
    note(1);
    note(2);
    note(3);
    note(4);
    note(5);
}

/* It stands for a stack's leftovers, which differ from one compiler to the next. */
static volatile size_t inverted;

OPAQUE int check(void)
{
    char *text = make(406);

    inverted = ~(size_t)text;
    measure(text);
    if (work != -1)
        return work = 1; /* @406 */
    free(text);
    return 0;
}

OPAQUE void copy_leftovers(void)
{
    size_t leftovers[4] = {0, ~inverted};
    void *saved = make(sizeof leftovers);

    copy(saved, leftovers, sizeof leftovers);
    free(saved);
    work++;
}

struct cursor {
    const char *text;
    char *buffer;
};

OPAQUE void close_cursor(struct cursor *cursor)
{
    free(cursor->buffer);
    free(cursor);
    work++;
}

OPAQUE void scan(const char *text)
{
    struct cursor *cursor = make(sizeof *cursor);

    cursor->text = text;
    cursor->buffer = make(16);
    close_cursor(cursor);
    work++;
}

OPAQUE void lend_text(void)
{
    char *text = make(407);

    scan(text);
    work++; /* @407 */
}

struct value {
    int references, number;
};

OPAQUE struct value *retain(struct value *value)
{
    value->references++;
    return value;
}

OPAQUE void release(struct value *value)
{
    if (--value->references == 0)
        free(value);
    work++;
}

/* As with all this program's functions of values, its argument is its own to release. */
OPAQUE int number_of(struct value *value)
{
    return value->number; /* @408 */
}

OPAQUE void use_value(int is_read)
{
    struct value *value = make(408);

    value->references = 1;
    if (is_read)
        note(number_of(retain(value)));
    note(1);
    release(value);
    work++;
}

struct text {
    char *first, *rest, *last;
};

OPAQUE void free_text(struct text *text)
{
    if (text->first) {
        note(1);
        free(text->first);
        note(2);
        note(3);
        note(4);
        note(5);
    }
    free(text->last); /* @405 */
    free(text);
    work++;
}

OPAQUE void use_text(void)
{
    struct text *text = make(sizeof *text);

    text->first = make(16);
    text->rest = make(405);
    text->last = make(16);
    free_text(text);
    work++;
}

struct link {
    struct link *next;
    char *name;
};

OPAQUE void free_links(struct link **first)
{
    for (struct link *link = *first, *next; link; link = next) {
        next = link->next;
        free(link->name);
        work++; /* @409 */
    }
    note(1);
    note(2);
    note(3);
}

OPAQUE void use_links(void)
{
    struct link *first = make(409);

    first->name = make(16);
    free_links(&first);
    work++;
}

/* Its other ways out owe the release too, and one of them seems to have handed the pointer over. */
OPAQUE int convert(int step)
{
    char *text = make(410);
    char *result = make(16);

    if (step == 0)
        goto fail;
    if (step == 1) {
        parse(text);
        goto fail;
    }
    if (measure(text) == -1)
        goto fail;
    free(text);
    free(result);
    return 0;
fail:
    free(result);
    return work = -1; /* @410 */
}

struct ring {
    struct ring *next, *previous;
};

struct row {
    struct value value;
    struct ring others;
};

OPAQUE void add_row(struct ring *rows, struct row *row)
{
    row->others = (struct ring){rows, rows->previous};
    work++;
    rows->previous->next = &row->others;
    rows->previous = &row->others;
    retain(&row->value);
    work++;
}

OPAQUE void remove_row(struct row *row)
{
    struct ring *next = row->others.next;

    next->previous = row->others.previous;
    row->others.previous->next = next; /* @411 */
    work++;
}

OPAQUE struct row *new_row(struct ring *rows)
{
    struct row *row = make(411);

    row->value.references = 1;
    add_row(rows, row);
    release(&row->value);
    return row;
}

OPAQUE void use_rows(void)
{
    struct ring *rows = make(sizeof *rows);

    rows->next = rows->previous = rows;
    remove_row(new_row(rows));
    free(rows);
    work++;
}

/* On its early way it does only what a helper does that takes a reference for its caller. */
OPAQUE void weigh(struct value *value, int is_empty)
{
    retain(value);
    if (is_empty)
        return; /* @412 */
    note(2);
    note(3);
    release(value);
    work++;
}

OPAQUE void use_weights(int is_empty)
{
    struct value *value = make(412);

    value->references = 1;
    weigh(value, is_empty);
    release(value);
    work++;
}

int main(void)
{
    for (volatile int round = 0; round < ROUNDS; round++) {
        use_list();
        use_page();
        load();
        read_last_line();
        check();
        copy_leftovers();
        lend_text();
        use_value(0);
        use_value(1);
        use_text();
        use_links();
        use_rows();
        use_weights(0);
        use_weights(1);
        convert(work == -1);
    }
    wipe_stack();
    return 0;
}
