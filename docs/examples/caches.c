/* Two caches that both grow. Only the fonts are ever looked at again. */
#include <stdlib.h>
#include <string.h>

enum { ENTRIES = 200, BYTES = 5000 };

static char *fonts[ENTRIES], *previews[ENTRIES];

static void cache_font(int number)
{
    fonts[number] = memset(malloc(BYTES), 'f', BYTES);
}

static void cache_preview(int number)
{
    previews[number] = memset(malloc(BYTES), 'p', BYTES);
}

int main(void)
{
    int drawn = 0;

    for (int number = 0; number < ENTRIES; number++) {
        cache_font(number);
        cache_preview(number);
        for (int font = 0; font <= number; font++)
            drawn += fonts[font][0];
    }
    return drawn == 0;
}
