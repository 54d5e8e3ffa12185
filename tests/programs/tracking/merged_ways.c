/* Mistakes whose line an optimiser hides, or whose last pointer is not the owner's. Each loses
 * blocks of its own size, on the line that is tagged with that size. */
#include "testing.h"

#include <stdlib.h>

#if defined(__clang__)
#else
#endif

volatile int work;

OPAQUE void *make(size_t size)
{
    void *block = calloc(1, size);

    work++;
    return block;
}

OPAQUE int is(int number, int wanted)
{
    work++;
    return number == wanted;
}

OPAQUE void look_at(const char *text)
{
    work += *text;
}

OPAQUE char *shared_label(int number)
{
    char *text = make(301);

    if (is(number, 0))
        goto failed;
    look_at(text);
    work++;
    work++;
    if (is(number, 1))
        goto failed;
    look_at(text);
    return text;

failed:
    return NULL; /* @301 */
}

OPAQUE int own_goto(int number)
{
    char *text = make(302);

    if (is(number, 1))
        goto failed; /* @302 */
    look_at(text);
    free(text);
    if (is(number, 2))
        goto failed;
    work++;
    return 0;

failed:
    work--;
    return -1;
}

enum shape { DOT, LABEL, PICTURE, CAPTION, GROUP, FRAME };

struct figure {
    enum shape shape;
    char *first, *second;
};

/* PICTURE's arm has no code, and GROUP's has the same as LABEL's. */
OPAQUE void end_figure(struct figure *figure)
{
    switch (figure->shape) {
    case DOT:
        break;
    case LABEL:
        free(figure->first);
        break;
    case PICTURE:
        break; /* @303 */
    case CAPTION:
        free(figure->first);
        free(figure->second);
        break;
    case FRAME:
        free(figure->second);
        break;
    case GROUP:
        free(figure->first); /* @304 */
        break;
    }
    free(figure);
}

OPAQUE void draw(enum shape shape, size_t first, size_t second)
{
    struct figure *figure = make(sizeof *figure);

    figure->shape = shape;
    figure->first = first ? make(first) : NULL;
    figure->second = second ? make(second) : NULL;
    end_figure(figure);
}

struct cursor {
    const char *text;
};

OPAQUE void scan(const char *text)
{
    struct cursor *cursor = make(sizeof *cursor);

    *(const char *volatile *)&cursor->text = text;
    look_at(cursor->text);
    free(cursor);
}

OPAQUE void lend_rightly(void)
{
    char *text = make(8);

    scan(text);
    free(text);
}

OPAQUE int lend(void)
{
    char *text = make(305);

    scan(text);
    return work; /* @305 */
}

OPAQUE void note_destroy(char *note)
{
    work += *note;
} /* @306 */

OPAQUE void replace(char **text)
{
    *text = NULL; /* @307 */
}

OPAQUE void keep_in_local(void)
{
    char *text = make(307);

    replace(&text);
    free(text);
}

char *shelf[2];

OPAQUE int put(char *text, int number)
{
    if (number >= 2)
        return 0;
    shelf[number] = text;
    return 1;
}

OPAQUE int offer(int number)
{
    char *text = make(308);

    if (!put(text, number))
        return -1; /* @308 */
    work++;
    return 0;
}

struct buffer {
    char *start, *at;
};

OPAQUE void forget(volatile struct buffer *buffer)
{
    buffer->start = NULL; /* @309 */
    work++;
    work++;
    buffer->at = NULL;
}

OPAQUE void fill(struct buffer *buffer)
{
    buffer->start = make(309);
    buffer->at = buffer->start + 16;
}

int main(void)
{
    static struct buffer buffer;

    fill(&buffer);
    forget(&buffer);
    for (int number = 1; number < 3; number++) {
        free(shared_label(number));
        own_goto(number);
    }
    draw(LABEL, 8, 0);
    draw(PICTURE, 303, 0);
    draw(GROUP, 8, 304);
    lend_rightly();
    lend();
    note_destroy(make(306));
    keep_in_local();
    for (int number = 0; number < 3; number++)
        offer(number);
    free(shelf[0]);
    free(shelf[1]);
    return 0;
}
