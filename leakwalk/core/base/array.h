/* An array that grows. Adding to it can move its elements. NULL reads as an empty one. */
#pragma once

#include "core/base/arena.h"

typedef struct Array {
    Arena *arena;
    size_t element_size, count, capacity;
    void *elements;
} Array;

#define NEW_ARRAY_IN(arena, type) array_new(arena, sizeof(type))
#define NEW_ARRAY(type) NEW_ARRAY_IN(NULL, type)
Array *array_new(Arena *arena, size_t element_size);
Array *array_copy(const Array *array);
void array_delete(Array *array);

static inline size_t array_size(const Array *array)
{
    return array ? array->count : 0;
}

#define ARRAY_AT(type, array, index) ((type *)array_at(array, index))
static inline void *array_at(const Array *array, size_t index)
{
    CHECK(index < array_size(array));
    return (char *)array->elements + index * array->element_size;
}

/* NULL if it is empty. */
static inline void *array_last(const Array *array)
{
    return array_size(array) ? array_at(array, array->count - 1) : NULL;
}

/* Gives the new element's index. */
size_t array_add(Array *array, const void *element);
/* The same with no call, for an inner loop. */
#define ARRAY_ADD(type, array, value)                                                              \
    (LIKELY((array)->count < (array)->capacity)                                                    \
         ? (void)(((type *)(array)->elements)[(array)->count++] = (value))                         \
         : array_add_many(array, (type[]){value}, 1))
void array_add_many(Array *array, const void *elements, size_t count);

/* Both keep the order of the rest. */
void array_remove(Array *array, size_t index);
void array_truncate(Array *array, size_t most);

void array_reverse(Array *array);

/* Stable, so that every host gives the same order. The array's memory stays where it is.
 * O(n log n), with a copy of the elements. */
typedef int (*Comparison)(const void *first, const void *second);
void array_sort(Array *array, Comparison compare);

/* Sorts by a member of type Addr. It is stable too, and O(n) for each byte in which they differ. */
#define ARRAY_SORT_BY(type, array, member) array_sort_by(array, offsetof(type, member))
void array_sort_by(Array *array, size_t offset);

/* For an array that is sorted by a member of type Addr: how many are at or below an address. */
#define ARRAY_COUNT_UP_TO(type, array, member, address)                                            \
    array_count_up_to(array, offsetof(type, member), address)
static inline size_t array_count_up_to(const Array *array, size_t offset, Addr address)
{
    size_t low = 0;

    for (size_t high = array_size(array); low < high;) {
        size_t middle = low + (high - low) / 2;

        if (*(const Addr *)((const char *)array_at(array, middle) + offset) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
