/* Two caches of one size. Every price is read to the end. Each receipt is read once, early, and
 * then only passed over by searches of the list that holds it. */
#include "testing.h"

#include <string.h>

enum { ENTRIES = 100, VALUE_BYTES = 8000, ROUNDS = 10000 };

struct entry {
    struct entry *next;
    int key;
    char *value;
};

struct entry *prices, *receipts;
volatile long total;

OPAQUE static void insert(struct entry **cache, int key, char *value)
{
    struct entry *entry = malloc(sizeof *entry); /* @entry */

    *entry = (struct entry){*cache, key, memset(value, key, VALUE_BYTES)};
    *cache = entry;
}

OPAQUE static char *find(const struct entry *entry, int key)
{
    while (entry && entry->key != key)
        entry = entry->next;
    return entry ? entry->value : NULL;
}

OPAQUE static void add_price(int key)
{
    insert(&prices, key, malloc(VALUE_BYTES));
}

OPAQUE static void add_receipt(int key)
{
    insert(&receipts, key, malloc(VALUE_BYTES)); /* @receipt */
    total += *find(receipts, key);
}

int main(void)
{
    for (int key = 0; key < ENTRIES; key++) {
        add_price(key);
        add_receipt(key);
    }
    for (int round = 0; round < ROUNDS; round++)
        total += *find(prices, round % ENTRIES) + !find(receipts, -1);
}
