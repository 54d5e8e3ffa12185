/* For libFuzzer: the native observer reads a made-up process, walks its heap, and writes the files
 * and the summary. Files in memory stand for the counters and for what /proc would show, so no real
 * process is touched.
 *
 * An input is a list of pieces, which change that process or make the observer act.
 * test_observer.py makes one from a real run. */
#define _GNU_SOURCE 1 /* NOLINT(bugprone-reserved-identifier) */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/options/command_line.h"
#include "in_child.h"
#include "native/observer/base/host.h"
#include "native/observer/process/proc.h"
#include "native/observer/reading/amounts.h"
#include "native/observer/reading/journal_reader.h"
#include "native/observer/serving/observer.h"
#include "native/observer/serving/requests.h"
#include "native/observer/walking/residence.h"
#include "native/shared/target.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/process/process.h"
#include "record/saving/saving.h"

typedef enum {
    PIECE_COUNTERS, /* These three are bytes at a place. */
    PIECE_MEMORY,
    PIECE_OBJECT,  /* Of the file that every object has. */
    PIECE_REGION,  /* Starts at the place. Its bytes are a RegionShape's. */
    PIECE_SHRINK,  /* The process tries to cut its counters off there. */
    PIECE_REQUEST, /* The place is a RequestKind. */
    PIECE_KINDS,
} PieceKind;

typedef struct {
    ULong place : 47;
    ULong : 9;
    ULong kind : 7;
    ULong races : 1; /* It can come between two reads of the request before it. */
    uint8_t bytes[32];
} Piece;

typedef struct {
    uint16_t pages, first_page_of_file;
    bool is_readable : 1, is_writable : 1, is_executable : 1, is_shared : 1, has_file : 1;
} RegionShape;

enum { PAGE = 4096, MOST_SECONDS = 20 };

static const uint8_t *input, *input_end;
static int object_file;

const char *sanitizer_options(void) __asm__("__asan_default_options");
const char *sanitizer_options(void)
{
    return "detect_leaks=0:max_allocation_size_mb=128";
}

static bool peek(Piece *piece)
{
    return (size_t)(input_end - input) >= sizeof *piece && memcpy(piece, input, sizeof *piece);
}

static void put(int file, ULong offset, const void *bytes, size_t count)
{
    CHECK(pwrite(file, bytes, count, (off_t)offset) == (ssize_t)count);
}

static void add_region(ULong start, const uint8_t *bytes)
{
    RegionShape shape;

    memcpy(&shape, bytes, sizeof shape);
    dprintf(proc.maps, "%llx-%llx %c%c%c%c %x 00:00 %d %s\n", start,
            start + (ULong)shape.pages * PAGE, "-r"[shape.is_readable], "-w"[shape.is_writable],
            "-x"[shape.is_executable], "ps"[shape.is_shared], shape.first_page_of_file * PAGE,
            shape.has_file, shape.has_file ? "/program" : "");
}

static void change_process(const Piece *piece)
{
    const ULong is_present = 1ULL << 63;
    ULong place = piece->place;

    if (piece->kind == PIECE_COUNTERS) {
        put(counters_file.descriptor, place, piece->bytes, sizeof piece->bytes);
    } else if (piece->kind == PIECE_MEMORY) {
        put(proc.memory, place, piece->bytes, sizeof piece->bytes);
        put(proc.pagemap, place / PAGE * sizeof is_present, &is_present, sizeof is_present);
    } else if (piece->kind == PIECE_OBJECT) {
        put(object_file, place, piece->bytes, sizeof piece->bytes);
    } else if (piece->kind == PIECE_REGION) {
        add_region(ROUND_DOWN(place, PAGE), piece->bytes);
    } else if (piece->kind == PIECE_SHRINK) {
        (void)!ftruncate(counters_file.descriptor, (off_t)place);
    }
}

/* The linker sends the observer's calls to the next two. */
ssize_t real_pread(int file, void *to, size_t count, off_t offset) __asm__("__real_pread64");
ssize_t racing_pread(int file, void *to, size_t count, off_t offset) __asm__("__wrap_pread64");
ssize_t racing_pread(int file, void *to, size_t count, off_t offset)
{
    Piece piece;

    if (peek(&piece) && piece.races) {
        input += sizeof piece;
        change_process(&piece);
    }
    return real_pread(file, to, count, offset);
}

/* The observer finds objects with O_PATH. It is given no file of this machine's. */
int confined_openat(int folder, const char *path, int flags) __asm__("__wrap_openat64");
int confined_openat(int folder, const char *path, int flags)
{
    (void)folder, (void)path;
    return flags & O_PATH ? dup(object_file) : -1;
}

static int new_file(ULong size)
{
    int file = memfd_create("fuzzed", MFD_ALLOW_SEALING);

    CHECK(ftruncate(file, (off_t)size) == 0);
    return file;
}

static void start_observer(bool counts_bytes)
{
    static const char *const arguments[] = {
        "--massif-out-file=fuzzed.ms", "--profile-file=fuzzed.lw", "--leak-check=full",
        "--show-leak-kinds=all",       "--source-lines=no",        "--why=3"};
    const ULong address_space = 1ULL << 48;

    options_start((OptionHost){FOR_NATIVE, TARGET_NAME, ADDRESS_MASK, .folder = getcwd(NULL, 0)});
    for (unsigned i = 0; i < COUNT_OF(arguments); i++)
        options_take(arguments[i]);
    if (counts_bytes) {
        options_take("--time-unit=B");
        options_take("--ignore-fn=main");
    }
    options_settle();
    observer_check_files(getpid());
    recording.run = (Run){TARGET_NAME, "", "", options.time_unit, getpid(), .is_native = true};
    recording.probes = (MemoryProbes){(1 << RESOURCES) - (1 << RESOURCE_FIRST_OTHER),
                                      residence_read, residence_find_pinned};

    proc = (struct Proc){
        getpid(),         -1, new_file(address_space), new_file(0), new_file(address_space),
        .reach = ~(Addr)0};
    fcntl(proc.maps, F_SETFL, O_APPEND);
    object_file = new_file(0);
    CHECK(counters_file_open(&counters_file, new_file(1 << 20)));
}

static void catch_up(void)
{
    journal_read();
    amounts_read_present();
    amounts_tick(recording.clock.milliseconds + 1);
    CHECK(ledger_is_valid(&heap_ledger));
}

/* Gives whether the run has ended. A snapshot would go to a file that the input names, and numbered
 * files would go beside the others. */
static bool serve(RequestKind kind)
{
    EndingOutcome outcome;

    catch_up();
    if (kind == REQUEST_SNAPSHOT || kind == REQUEST_WRITE) {
        saving_write_final();
        return false;
    }
    counters_file.header->request_kind = kind;
    return requests_serve(&outcome);
}

static void observe_input(void)
{
    Piece piece;

    start_observer((input_end - input) % 2);
    if ((input_end - input) % 4 >= 2)
        counters_file.word_bytes = 4;
    while (peek(&piece)) {
        input += sizeof piece;
        if (piece.kind != PIECE_REQUEST)
            change_process(&piece);
        else if (serve(piece.place % REQUEST_KINDS))
            return;
    }
    catch_up();
    requests_finish();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input = data;
    input_end = data + size;
    fuzz_in_child(observe_input, MOST_SECONDS, false);
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Most memory is of no interest to the observer, and every word of the counters is. */
static uint8_t *random_word(uint8_t *data, size_t size, unsigned *seed)
{
    Piece piece;
    size_t at;

    do {
        at = rand_r(seed) % (size / sizeof piece) * sizeof piece;
        memcpy(&piece, data + at, sizeof piece);
    } while (piece.kind != PIECE_COUNTERS && rand_r(seed) % 8);
    return data + at + rand_r(seed) % (sizeof piece / sizeof(ULong)) * sizeof(ULong);
}

/* A byte more or less would shift all the later pieces, so most changes are to a few whole words.
 */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    if (size < sizeof(Piece) || seed % 8 == 0)
        return LLVMFuzzerMutate(data, size, most);
    for (int changes = rand_r(&seed) % 6; changes >= 0; changes--) {
        uint8_t *place = random_word(data, size, &seed);
        ULong bit = 1ULL << rand_r(&seed) % 64;
        ULong word;

        memcpy(&word, rand_r(&seed) % 4 ? place : random_word(data, size, &seed), sizeof word);

        ULong choices[] = {word, word ^ bit, word + 1, word - 1, bit, bit - 1, -bit, 0};

        memcpy(place, &choices[rand_r(&seed) % COUNT_OF(choices)], sizeof word);
    }
    return size;
}
