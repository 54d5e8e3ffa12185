/* Functions that owe the release of a reference, and leave without it. Each kind of object has its
 * own size, and each mistake is made for every fourth of 100 objects, but the last, which is made
 * once. With an argument, no mistake is made, but a list of counted objects is lost. */
#include "testing.h"

enum { OBJECTS = 100, IMMORTAL = -1 };

typedef struct Object {
    int number;
    unsigned long count;
    struct Object *next, *previous;
} Object;

static int is_faulty;
static volatile int total;

OPAQUE static int is_bad(int number)
{
    return is_faulty && number % 4 == 0;
}

OPAQUE static Object *create(size_t size, int number)
{
    Object *object = calloc(1, size);

    object->number = number;
    object->count = 1;
    return object;
}

OPAQUE static void destroy(Object *object)
{
    if (object->previous) {
        object->previous->next = object->next;
        object->next->previous = object->previous;
    }
    free(object);
}

INLINED Object *retain(Object *object)
{
    if (object && object->count != (unsigned)IMMORTAL)
        object->count++;
    return object;
}

INLINED void release(Object *object)
{
    if (object && object->count != (unsigned)IMMORTAL && --object->count == 0)
        destroy(object);
}

OPAQUE static Object *share(Object *object)
{
    return retain(object);
}

OPAQUE static void drop(Object *object)
{
    release(object);
}

OPAQUE static void look_at(const Object *object)
{
    total += object->number;
}

/* Takes over its caller's reference. */
OPAQUE static int consume(Object *object)
{
    look_at(object);
    if (is_bad(object->number)) /* @argument_if */
        return -1;              /* @argument */
    total++;
    look_at(object);
    total++;
    drop(object);
    return 0;
}

OPAQUE static int forward(Object *object)
{
    total++;
    return consume(object);
}

OPAQUE static void hand_over(int number)
{
    Object *object = create(100, number);

    forward(share(object));
    look_at(object);
    drop(object);
}

static Object *volatile registered;

OPAQUE static Object *find(void)
{
    return share(registered);
}

OPAQUE static int use_result(int number)
{
    Object *found = find();

    look_at(found);
    if (is_bad(number)) /* @result_if */
        return -1;      /* @result */
    total++;
    look_at(found);
    total++;
    drop(found);
    return 0;
}

OPAQUE static void look_up(int number)
{
    registered = create(200, number);
    use_result(number);
    drop(registered);
    registered = NULL;
}

typedef struct {
    Object *item;
} Box;

OPAQUE static void fill(Box *box, Object *item)
{
    box->item = retain(item);
}

OPAQUE static void discard(Box *box)
{
    release(box->item);
    free(box);
}

/* No such object is ever freed, and its count is tested against IMMORTAL. */
OPAQUE static Box *pack(int number)
{
    Box *box = malloc(sizeof *box);

    fill(box, create(300, number)); /* @extra */
    return box;
}

OPAQUE static void empty(Box *box, int number)
{
    if (!is_bad(number))
        drop(box->item);
    *(Object *volatile *)&box->item = NULL; /* @removal */
}

/* The pointer that goes last is not the one whose release is missing. */
OPAQUE static void keep_in_two(int number)
{
    Box *first = calloc(1, sizeof *first);
    Box *second = calloc(1, sizeof *second);
    Object *object = create(400, number);

    fill(first, object);
    fill(second, object);
    drop(object);
    empty(first, number);
    discard(first);
    discard(second);
}

/* A collector's ring holds no references. */
static Object ring = {.next = &ring, .previous = &ring};

OPAQUE static Object *create_in_ring(int number)
{
    Object *object = create(500, number);

    object->next = ring.next;
    object->previous = &ring;
    return ring.next = ring.next->previous = object;
}

OPAQUE static void collect(void)
{
    for (Object *object = ring.next; object != &ring; object = object->next)
        object->count--;
    AFTERWARDS();
    for (Object *object = ring.next; object != &ring; object = object->next)
        object->count++;
}

OPAQUE static int visit(int number)
{
    Object *object = create_in_ring(number);

    if (is_bad(number)) /* @ring_if */
        return -1;      /* @ring */
    total++;
    look_at(object);
    total++;
    drop(object);
    return 0;
}

static Object *volatile kept;

OPAQUE static int keep(Object *object, int is_allowed)
{
    if (!is_allowed) /* @once_if */
        return -1;   /* @once */
    total++;
    drop(kept);
    total++;
    kept = object;
    return 0;
}

OPAQUE static void lose_a_list(void)
{
    Object *first = NULL;

    for (int number = 0; number < OBJECTS; number++) {
        Object *object = create(700, number);

        object->next = first;
        first = object;
        consume(share(object));
    }
    USE(first);
}

int main(int count, char **arguments)
{
    (void)arguments;
    is_faulty = count == 1;
    for (int number = 0; number < OBJECTS; number++) {
        hand_over(number);
        look_up(number);
        if (is_bad(number))
            discard(pack(number));
        keep_in_two(number);
        visit(number);
        if (number % 30 == 0)
            collect();
    }
    *(Object *volatile *)&ring.next = *(Object *volatile *)&ring.previous = NULL;
    keep(create(600, 0), 1);
    keep(create(600, 1), !is_faulty);
    if (!is_faulty)
        lose_a_list();
    wipe_stack();
}
