/* Each change is written to a second list, which then takes the first one's place, so that the list
 * is whole at every instant. Neighbours are joined, so it stays short. */
#include "native/library/counting/allocator_ranges.h"

#include <string.h>
#include <unistd.h>

#include "native/library/base/lock.h"
#include "native/library/base/own_memory.h"
#include "native/library/sharing/session.h"

typedef struct {
    ULong count;
    ULong edges[]; /* In order: a start, its end, the next start, and so on. */
} Ranges;

static const Ranges none;
static const Ranges *present = &none;
static Lock lock;
static ULong *published;

/* Room for two lists of `capacity` edges. */
static struct Room {
    size_t capacity;
    ULong words[];
} * room;

static unsigned edges_up_to(Addr address)
{
    unsigned low = 0;

    for (unsigned high = present->count; low < high;) {
        unsigned middle = (low + high) / 2;

        if (present->edges[middle] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* One that is not the present one, with room for two more edges. Outgrown room is not reused. */
static Ranges *spare_list(void)
{
    if (!room || room->capacity < present->count + 2) {
        size_t capacity = room ? 4 * room->capacity : 250;
        struct Room *larger = own_map(sizeof *larger + 2 * (capacity + 1) * sizeof(ULong));

        if (!larger)
            return NULL;
        larger->capacity = capacity;
        __atomic_store_n(&room, larger, __ATOMIC_RELEASE);
    }
    return (Ranges *)(room->words +
                      ((const ULong *)present == room->words ? room->capacity + 1 : 0));
}

static void set_range(Addr start, Addr end, bool is_allocators)
{
    unsigned before = edges_up_to(start - 1);
    unsigned after = edges_up_to(end);
    unsigned count = before;

    if (before == after && before % 2 == is_allocators)
        return;

    Ranges *list = spare_list();

    if (!list) {
        if (session_state() != SESSION_NONE)
            session_note_trouble(TROUBLE_NO_MEMORY);
        return;
    }
    memcpy(list->edges, present->edges, before * sizeof(ULong));
    if (before % 2 != is_allocators)
        list->edges[count++] = start;
    if (after % 2 != is_allocators)
        list->edges[count++] = end;
    memcpy(list->edges + count, present->edges + after, (present->count - after) * sizeof(ULong));
    list->count = count + present->count - after;
    __atomic_store_n(&present, list, __ATOMIC_RELEASE);
    if (published && session_state() != SESSION_NONE)
        *published = (Addr)list;
}

void allocator_ranges_set(Addr start, size_t bytes, bool is_allocators)
{
    Addr end = ROUND_UP(start + bytes, getpagesize());

    if (!start || start >= end || (!is_allocators && present == &none))
        return;

    ULong signals = lock_take_unsignalled(&lock);

    set_range(start, end, is_allocators);
    lock_release_unsignalled(&lock, signals);
}

void allocator_ranges_publish(ULong *address)
{
    published = address;
    *address = (Addr)present;
}

void allocator_ranges_forked(void)
{
    lock = 0;
    published = NULL;
}
