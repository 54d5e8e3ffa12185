/* Documents with a count of references. The last release frees one. */
#include <stdlib.h>

struct document {
    int references;
    int words;
    char text[500];
};

static long words_checked;

static void retain(struct document *document)
{
    document->references++;
}

static void release(struct document *document)
{
    if (--document->references == 0)
        free(document);
}

static void print(struct document *document)
{
    retain(document);
    document->text[0] = '>';
    release(document);
}

static void check_spelling(struct document *document)
{
    retain(document);
    if (document->words == 0)
        return;
    words_checked += document->words;
    release(document);
}

int main(void)
{
    for (int number = 0; number < 400; number++) {
        struct document *document = malloc(sizeof *document);

        *document = (struct document){.references = 1, .words = number % 4};
        print(document);
        check_spelling(document);
        release(document);
    }
}
