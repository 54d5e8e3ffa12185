#include "native/observer/walking/picture.h"

#include "core/base/text.h"
#include "native/observer/process/available_memory.h"
#include "native/observer/process/proc.h"
#include "native/observer/reading/amounts.h"
#include "native/observer/reading/counters_file.h"
#include "native/observer/reading/journal_reader.h"
#include "native/observer/reading/objects.h"
#include "native/observer/walking/blocks.h"
#include "native/observer/walking/memory.h"
#include "native/observer/walking/roots.h"
#include "record/heap/epochs.h"

/* A copy in a brief pause has so long. So much can be copied in that time on a fast machine. */
enum { COPYING_MS = LONGEST_PAUSE_MS / 2, MOST_COPIED = 64 << 20, ROOM_FOR_STACKS = 4 << 20 };

bool picture_may_pause_long;

Process observed_process = {.each_block = blocks_each,
                            .block_holding = blocks_holding,
                            .epoch_of = epoch_of,
                            .read = memory_read_bytes,
                            .window_at = memory_window_at,
                            .each_written_run = memory_each_written_run,
                            .is_in_object = roots_is_in_object,
                            .each_root_area = roots_each_area,
                            .describe_word = roots_describe_word,
                            .find_symbol = objects_find_symbol,
                            .open_file = proc_open_own_file};

void picture_check_counting(void)
{
    if ((counters_file.header->wants & WANTS_STOP) ||
        (counters_file.header->troubles & TROUBLE_JOURNAL_FULL))
        platform_abandon_walk("the recording ended early");
}

static void check_readable(void)
{
    if (proc.memory < 0)
        platform_abandon_walk(
            text_format("the process's memory cannot be read (%s)", strerror(proc.memory_error)));
    if (proc_is_gone())
        platform_abandon_walk("the process has ended");
    if (counters_file.damage)
        platform_abandon_walk("the process has damaged leakwalk's counters");
    picture_check_counting();
}

static ULong bytes_to_copy(void)
{
    const char *status = proc_text("status");

    return proc_bytes_field(status, "RssAnon") + proc_bytes_field(status, "RssShmem") +
           proc_bytes_field(status, "VmSwap");
}

static size_t room_for(ULong bytes)
{
    return bytes + bytes / 8 + ROOM_FOR_STACKS / 4;
}

/* The graph can be as large again, and the program goes on growing meanwhile. */
bool picture_has_room_for_copy(void)
{
    enum { PART_OF_FREE = 8 };

    return bytes_to_copy() <= MIN(available_bytes(), SIZE_MAX) / PART_OF_FREE;
}

/* A thread may run on a stack that lies in a large mapping, and its outer frames change least. */
static void copy_stacks(const Array *threads)
{
    enum { INNER_FRAMES = 1 << 16 };
    Array *starts = NEW_ARRAY(Addr);

    for (size_t i = 0; i < array_size(threads); i++)
        array_add(starts, &ARRAY_AT(SeenThread, threads, i)->sp);
    array_sort_by(starts, 0);
    memory_forget_copies();
    for (size_t i = 0; i < array_size(starts); i++) {
        Addr sp = ROUND_DOWN(*ARRAY_AT(Addr, starts, i), sizeof(ULong));
        const Region *region = region_at(surveyed_regions, sp);

        if (region)
            memory_copy(sp, sp + MIN(region->end - sp, INNER_FRAMES));
    }
    array_delete(starts);
}

static bool is_before(void *deadline)
{
    return (int)(platform_milliseconds() - *(unsigned *)deadline) <= 0;
}

Picture picture_take(bool reads_amounts)
{
    bool is_brief = !picture_may_pause_long;
    ULong bytes = is_brief ? bytes_to_copy() : 0;
    size_t all_bytes = is_brief && bytes <= MOST_COPIED ? room_for(bytes) : 0;

    pause_end();
    check_readable();
    amounts_hold_history = true;
    journal_read();
    if (is_brief)
        memory_reserve(all_bytes ?: ROOM_FOR_STACKS, true);

    unsigned deadline = platform_milliseconds() + COPYING_MS;
    Pause pause = pause_begin(is_brief);
    Picture picture = {pause.is_whole, true, pause.unknown};

    proc_read_directly(true);
    memory_survey();
    if (!is_brief) {
        journal_read();
        objects_add_mapped(surveyed_regions);
    }
    objects_mark_relocations(surveyed_regions);
    roots_take_threads(pause.threads);
    if (is_brief && !(picture.is_exact = pause.is_whole && all_bytes &&
                                         memory_copy_all(false, is_before, &deadline)))
        copy_stacks(pause.threads);
    if (!is_brief || picture.is_exact) {
        journal_read();
        if (reads_amounts)
            amounts_read_present();
    }
    if (is_brief)
        picture.is_exact &= picture.has_held = pause_end();
    /* Any other scan is abandoned if the process turns out to have ended meanwhile. */
    proc_read_directly(!is_brief || !picture.is_exact);
    if (reads_amounts && is_brief && !picture.is_exact)
        amounts_read_present();
    return picture;
}

bool picture_copy(void)
{
    return memory_reserve(room_for(bytes_to_copy()), false) && memory_copy_all(false, NULL, NULL);
}

static CountersHeader copied_header;

void picture_copy_and_go_on(void)
{
    if (!picture_copy())
        platform_abandon_walk("its memory cannot be copied");
    copied_header = *counters_file.header;
    proc_read_directly(false);
    pause_end();
    check_readable();
}

void picture_leave_process(void)
{
    counters_file.header = &copied_header;
    picture_may_pause_long = false;
    journal_stop_reading();
}

void picture_complete(Arena *arena)
{
    bool is_from_copy = counters_file.header == &copied_header;

    if (!is_from_copy)
        check_readable();
    if (!array_size(surveyed_regions))
        platform_abandon_walk("the process's mappings cannot be read");
    observed_process.word_bytes = counters_file.word_bytes;
    blocks_read(arena, is_from_copy);
    journal_read();
    blocks_find_sites();
    objects_add_mapped(surveyed_regions);
    roots_survey(&observed_process);
}

void picture_drop(void)
{
    proc_read_directly(false);
    pause_end();
    blocks_abandon();
    memory_release();
    amounts_hold_history = false;
}
