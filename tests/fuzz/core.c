/* For libFuzzer: --inspect reads a damaged core. LEAKWALK_FUZZ_CORE names a sound one, and an input
 * is a list of changes to the words of that which are not 0, since the rest are mostly unused. */
#define _GNU_SOURCE 1 /* NOLINT(bugprone-reserved-identifier) */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/options/command_line.h"
#include "in_child.h"
#include "native/inspect/inspect.h"
#include "native/shared/target.h"

enum { PAGE = 4096, MOST_SECONDS = 20 };

typedef enum { SET, ADD, FLIP_BIT, COPY_OTHER, CLEAR, SET_IN_HEADERS, CUT_OFF, KINDS } Kind;

typedef struct {
    uint32_t word : 28, kind : 4;
    uint32_t value[2];
} Change;

static struct {
    const ULong *words;
    size_t bytes;
    Array *used; /* Of size_t: the numbers of the words that are not 0. */
} sound;

static const uint8_t *input;
static size_t input_bytes;

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}

static void read_sound_core(void)
{
    int file = open(getenv("LEAKWALK_FUZZ_CORE") ?: "", O_RDONLY);

    CHECK(file >= 0);
    sound.bytes = lseek(file, 0, SEEK_END);
    sound.words = mmap(NULL, sound.bytes, PROT_READ, MAP_PRIVATE, file, 0);
    sound.used = NEW_ARRAY(size_t);
    for (size_t i = 0; i < sound.bytes / sizeof(ULong); i++) {
        if (sound.words[i])
            array_add(sound.used, &i);
    }
}

static size_t used_word(ULong number)
{
    return *ARRAY_AT(size_t, sound.used, number % MAX(array_size(sound.used), 1));
}

static void apply(int file, Change change)
{
    enum { WORDS_OF_HEADERS = 600 };
    Kind kind = change.kind % KINDS;
    size_t at = used_word(kind == SET_IN_HEADERS ? change.word % WORDS_OF_HEADERS : change.word);
    ULong value = change.value[0] | (ULong)change.value[1] << 32;
    ULong choices[KINDS] = {value,
                            sound.words[at] + 8 * (int16_t)value,
                            sound.words[at] ^ 1ULL << value % 64,
                            sound.words[used_word(value)],
                            0,
                            value};

    if (kind == CUT_OFF)
        CHECK(ftruncate(file, (off_t)(at * sizeof value)) == 0);
    else
        CHECK(pwrite(file, &choices[kind], sizeof value, (off_t)(at * sizeof value)) > 0);
}

static void inspect_input(void)
{
    int file = memfd_create("core", 0);
    size_t done = 0;
    Change change;

    CHECK(ftruncate(file, (off_t)sound.bytes) == 0);
    for (size_t i = 0; i < array_size(sound.used); i++) {
        size_t start = ROUND_DOWN(used_word(i) * sizeof(ULong), PAGE);

        if (start >= done)
            done = start + pwrite(file, (const char *)sound.words + start,
                                  MIN(sound.bytes - start, PAGE), (off_t)start);
    }
    for (size_t at = 0; at + sizeof change <= input_bytes; at += sizeof change) {
        memcpy(&change, input + at, sizeof change);
        apply(file, change);
    }
    options_start((OptionHost){FOR_NATIVE, TARGET_NAME, .address_mask = ADDRESS_MASK});
    options_take("--inspect");
    options_take(text_format("--core=/proc/self/fd/%d", file));
    options_take("--profile-file=/dev/null");
    options_take("--contents=1");
    options_settle();
    inspect((char *[]){NULL});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!sound.used)
        read_sound_core();
    input = data;
    input_bytes = size;
    fuzz_in_child(inspect_input, MOST_SECONDS, true);
    return 0;
}
