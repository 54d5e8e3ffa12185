/* Runs one case: host-tests CASE [SEED] */
#include "support/cases.h"

#include <stdio.h>
#include <stdlib.h>

#include "record/stacks/context_tree.h"

static GHashTable *cases;
static GRand *generator;

void case_add(const char *name, void (*run)(void))
{
    cases = cases ?: g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_insert(cases, (char *)name, run))
        g_error("two cases are called %s", name);
}

void expect_text(const char *actual, const char *wanted, bool is_pattern, const char *file,
                 int line)
{
    if (is_pattern ? actual && g_pattern_match_simple(wanted, actual) : !g_strcmp0(actual, wanted))
        return;
    g_printerr("%s:%d: wanted\n%s\nbut got\n%s\n", file, line, wanted ?: "NULL", actual ?: "NULL");
    abort();
}

unsigned random_below(unsigned end)
{
    return g_rand_int_range(generator, 0, (int)end);
}

bool one_in(unsigned times)
{
    return random_below(times) == 0;
}

ULong random_bits(unsigned most_bits)
{
    unsigned bits = random_below(most_bits + 1);
    ULong high = g_rand_int(generator);

    return bits ? (high << 32 | g_rand_int(generator)) >> (64 - bits) : 0;
}

const char *random_text(const char *alphabet, unsigned longest)
{
    Buffer text = buffer_start();

    for (unsigned left = random_below(longest + 1); left > 0; left--)
        buffer_add(&text, alphabet[random_below(strlen(alphabet))]);
    return text_finish(&text);
}

int main(int count, char **arguments)
{
    void (*run)(void) = count > 1 ? g_hash_table_lookup(cases, arguments[1]) : NULL;

    if (!run) {
        fputs("usage: host-tests CASE [SEED], where a CASE is the name in a TEST(...)\n", stderr);
        return 2;
    }
    generator = g_rand_new_with_seed(count > 2 ? strtoul(arguments[2], NULL, 10) : 1);
    contexts_init(1 << 20);
    run();
    return 0;
}
