/* Mistakes whose line an optimiser hides, or whose last pointer is not the owner's. Each loses
 * blocks of its own size, on the line that is tagged with that size. */
#include <stdlib.h>

#if defined(__clang__)
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

volatile int work;

APART void *make(size_t size)
{
    void *block = calloc(1, size);

    work++;
    return block;
}

APART int is(int number, int wanted)
{
    work++;
    return number == wanted;
}

APART void look_at(const char *text)
{
    work += *text;
}

APART char *shared_label(int number)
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

APART int own_goto(int number)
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
APART void end_figure(struct figure *figure)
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

APART void draw(enum shape shape, size_t first, size_t second)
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

APART void scan(const char *text)
{
    struct cursor *cursor = make(sizeof *cursor);

    *(const char *volatile *)&cursor->text = text;
    look_at(cursor->text);
    free(cursor);
}

APART void lend_rightly(void)
{
    char *text = make(8);

    scan(text);
    free(text);
}

APART int lend(void)
{
    char *text = make(305);

    scan(text);
    return work; /* @305 */
}

APART void note_destroy(char *note)
{
    work += *note;
} /* @306 */

APART void replace(char **text)
{
    *text = NULL; /* @307 */
}

APART void keep_in_local(void)
{
    char *text = make(307);

    replace(&text);
    free(text);
}

char *shelf[2];

APART int put(char *text, int number)
{
    if (number >= 2)
        return 0;
    shelf[number] = text;
    return 1;
}

APART int offer(int number)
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

APART void forget(volatile struct buffer *buffer)
{
    buffer->start = NULL; /* @309 */
    work++;
    work++;
    buffer->at = NULL;
}

APART void fill(struct buffer *buffer)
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
