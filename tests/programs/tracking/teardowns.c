/* Each function that ends something forgets one release, by the line that is tagged with its name,
 * and so loses five blocks of a size of its own. */
#include "testing.h"

#include <stdlib.h>
#include <string.h>

#if defined(__clang__)
#else
#endif

volatile int work;
void (*volatile dispose)(void *) = free;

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

enum kind { WORD, PAIR, LIST, LINK, MARK, RULE, KINDS };

struct node {
    enum kind kind;
    char *first, *second;
};

/* Other arms free the same field. */
OPAQUE void free_node(struct node *node)
{
    switch (node->kind) {
    case WORD:
        dispose(node->first);
        note(1);
        break;
    case PAIR:
        dispose(node->first);
        dispose(node->second);
        note(2);
        break;
    case LIST:
        note(3);
        break;
    case LINK:
        dispose(node->first); /* @free_node */
        work = 4;
        break; /* @way_out */
    case MARK:
        dispose(node->second);
        work = 5;
        break;
    default:
        work = 6;
    }
    dispose(node);
    work++;
}

OPAQUE void make_nodes(void)
{
    for (enum kind kind = 0; kind < KINDS; kind++) {
        struct node *node = make(sizeof *node);

        node->kind = kind;
        node->first = kind == WORD || kind == PAIR || kind == LINK ? make(8) : NULL;
        node->second = kind == LINK ? make(201) : kind == PAIR || kind == MARK ? make(9) : NULL;
        free_node(node);
    }
}

struct token {
    char *text, *comment, *origin;
};

/* The holder is a local, and a stale copy of it outlives the call. */
OPAQUE void clear_token(struct token *token)
{
    free(token->text);
    free(token->comment); /* @clear_token */
    memset(token, 0, sizeof *token);
    work++;
}

OPAQUE void next_token(struct token *queue, struct token *token)
{
    *queue = (struct token){make(10), make(11), make(202)};
    *token = *queue;
}

OPAQUE void read_tokens(void)
{
    struct token *queue = make(sizeof *queue);
    struct token token;

    next_token(queue, &token);
    clear_token(&token);
    free(queue);
    work++;
}

struct table {
    char *rows[4];
    char padding[208 - 4 * sizeof(char *)];
};

OPAQUE void free_table(struct table *table)
{
    for (volatile int i = 0; i < 4; i++)
        free(table->rows[i]);
    work++; /* @free_table */
}

OPAQUE void use_table(void)
{
    struct table *table = make(sizeof *table);

    for (int i = 0; i < 4; i++)
        table->rows[i] = make(12);
    free_table(table);
    note(7);
}

struct font {
    int users;
};

struct label {
    char *text;
    struct font *font;
};

OPAQUE struct font *share_font(struct font *font)
{
    font->users++;
    return font;
}

OPAQUE void drop_font(struct font *font)
{
    if (--font->users == 0)
        free(font);
}

OPAQUE struct font *make_font(size_t size)
{
    struct font *font = make(size);

    font->users = 1;
    return font;
}

OPAQUE void free_label(struct label *label)
{
    free(label->text); /* @free_label */
    free(label);
    work++;
}

/* The label's pointer is not the last. */
OPAQUE void use_font(int has_label)
{
    struct font *font = make_font(204);

    drop_font(share_font(font));
    if (has_label) {
        struct label *label = make(sizeof *label);

        *label = (struct label){make(13), share_font(font)};
        free_label(label);
    }
    drop_font(font);
    work++;
}

/* These two are given the block last and do nothing with it, but neither was to free it. */
static void ignore(void *block)
{
    (void)block;
}

static int refuse(void *block)
{
    (void)block;
    return 0;
}

void (*volatile hook)(void *) = ignore;
int (*volatile stub)(void *) = refuse;

OPAQUE int load_text(int fails)
{
    char *text = make(210);

    stub(text);
    hook(text);
    if (fails)
        return work = -1; /* @load_text */
    work += text[0];
    free(text);
    return 0;
}

int main(void)
{
    for (volatile int round = 0; round < 10; round++) {
        use_font(round % 2);
        load_text(round % 2);
    }
    for (volatile int round = 0; round < 5; round++) {
        make_nodes();
        read_tokens();
        use_table();
    }
    return 0;
}
