#include "core/base/array.h"

Array *array_new(Arena *arena, size_t element_size)
{
    Array *array = NEW_IN(arena, Array, 1);

    *array = (Array){.arena = arena, .element_size = element_size};
    return array;
}

Array *array_copy(const Array *array)
{
    Array *copy = array_new(array->arena, array->element_size);

    array_add_many(copy, array->elements, array->count);
    return copy;
}

void array_delete(Array *array)
{
    if (array) {
        arena_free(array->arena, array->elements);
        arena_free(array->arena, array);
    }
}

void array_add_many(Array *array, const void *elements, size_t count)
{
    size_t size = array->element_size;

    if (!count)
        return;
    if (count > array->capacity - array->count) {
        array->capacity = MAX(2 * array->capacity, array->count + count);
        array->elements = arena_resize(array->arena, array->elements, array->capacity, size);
    }
    memcpy((char *)array->elements + array->count * size, elements, count * size);
    array->count += count;
}

/* Most elements are a few words, which a call of memcpy takes longer to reach than to copy. */
static inline void copy_element(char *to, const char *from, size_t size)
{
    typedef uintptr_t Piece __attribute__((may_alias, aligned(1)));

    if (size % sizeof(Piece)) {
        memcpy(to, from, size);
        return;
    }
    for (size_t at = 0; at < size; at += sizeof(Piece))
        *(volatile Piece *)(to + at) = *(const Piece *)(from + at);
}

size_t array_add(Array *array, const void *element)
{
    if (LIKELY(array->count < array->capacity))
        copy_element((char *)array->elements + array->count++ * array->element_size, element,
                     array->element_size);
    else
        array_add_many(array, element, 1);
    return array->count - 1;
}

void array_remove(Array *array, size_t index)
{
    char *element = array_at(array, index);

    memmove(element, element + array->element_size, (--array->count - index) * array->element_size);
}

void array_truncate(Array *array, size_t most)
{
    array->count = MIN(array->count, most);
}

void array_reverse(Array *array)
{
    for (size_t index = 0; index < array->count / 2; index++) {
        char *low = array_at(array, index);
        char *high = array_at(array, array->count - 1 - index);

        for (size_t i = 0; i < array->element_size; i++) {
            char byte = low[i];

            low[i] = high[i];
            high[i] = byte;
        }
    }
}

/* Merges the sorted runs [left, middle) and [middle, end) into `to`. */
static void merge(char *to, const char *left, const char *middle, const char *end, size_t size,
                  Comparison compare)
{
    const char *right = middle;

    for (; left < middle && right < end; to += size) {
        size_t step = size * (compare(left, right) <= 0);

        copy_element(to, step ? left : right, size);
        left += step;
        right += size - step;
    }
    memcpy(to, left, middle - left);
    memcpy(to + (middle - left), right, end - right);
}

/* One of the two is the array's own memory. */
static void keep_sorted(Array *array, void *sorted, void *other)
{
    if (other == array->elements)
        memcpy(other, sorted, array->count * array->element_size);
    arena_free(array->arena, other == array->elements ? sorted : other);
}

void array_sort(Array *array, Comparison compare)
{
    if (array->count < 2)
        return;
    size_t size = array->element_size;
    size_t bytes = array->count * size;
    char *from = array->elements;
    char *to = arena_resize(array->arena, NULL, array->count, size);

    for (size_t run = size; run < bytes; run *= 2) {
        char *merged = to;

        for (size_t at = 0; at < bytes; at += MIN(2 * run, bytes - at))
            merge(to + at, from + at, from + at + MIN(run, bytes - at),
                  from + at + MIN(2 * run, bytes - at), size, compare);
        to = from;
        from = merged;
    }
    keep_sorted(array, from, to);
}

static Addr member_at(const char *place)
{
    return *(const Addr *)place;
}

/* Deals the elements out by eight bits at a time, from the lowest in which they differ. */
void array_sort_by(Array *array, size_t offset)
{
    size_t size = array->element_size;
    size_t bytes = array->count * size;
    char *from = array->elements;
    Addr differing = 0;

    for (size_t at = 0; at < bytes; at += size)
        differing |= member_at(from + at + offset) ^ member_at(from + offset);
    if (!differing)
        return;

    char *to = arena_resize(array->arena, NULL, array->count, size);
    for (unsigned shift = __builtin_ctzl(differing); shift < 8 * sizeof(Addr) && differing >> shift;
         shift += 8) {
        size_t starts[UINT8_MAX + 2] = {0};
        char *dealt = to;

        for (size_t at = 0; at < bytes; at += size)
            starts[(uint8_t)(member_at(from + at + offset) >> shift) + 1] += size;
        for (unsigned byte = 1; byte <= UINT8_MAX; byte++)
            starts[byte] += starts[byte - 1];
        for (size_t at = 0; at < bytes; at += size) {
            size_t *start = &starts[(uint8_t)(member_at(from + at + offset) >> shift)];

            copy_element(to + *start, from + at, size);
            *start += size;
        }
        to = from;
        from = dealt;
    }
    keep_sorted(array, from, to);
}
