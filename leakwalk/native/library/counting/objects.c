#include "native/library/counting/objects.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "core/elf/build_id.h"
#include "native/library/base/own_memory.h"
#include "native/library/sharing/journal.h"
#include "native/shared/system_calls.h"

enum { BIAS, START, END, OFFSET, LOW, HIGH, ID_SIZE, FIELDS };
enum { LONGEST_ID = 64, MOST_OBJECTS = 1 << 13, POOL_BYTES = 1 << 15 };

typedef struct {
    ULong fields[FIELDS];
    Addr address; /* In its code. */
    size_t size;  /* Of the bytes. */
    bool is_loaded;
    char bytes[]; /* Its build id, and then its name. */
} Object;

unsigned objects_unloadings;
void (*objects_on_new)(const LoadedObject *object);

static Object *objects[MOST_OBJECTS];
static unsigned count;

/* Static, to spare the program's stack. */
static union {
    Object object;
    char room[sizeof(Object) + LONGEST_ID + PATH_MAX];
} found;
static LoadedObject loaded;

static void take_segment(Object *object, const ElfW(Phdr) * segment, Addr address)
{
    ULong *fields = object->fields;
    Addr start = fields[BIAS] + segment->p_vaddr;
    size_t id_size;
    const void *id;

    if (segment->p_type == PT_NOTE && !fields[ID_SIZE] &&
        (id = build_id_in_notes((const void *)start, segment->p_filesz, segment->p_align,
                                &id_size)) &&
        id_size <= LONGEST_ID)
        memcpy(object->bytes, id, fields[ID_SIZE] = id_size);
    if (segment->p_type != PT_LOAD)
        return;
    fields[LOW] = MIN(fields[LOW], start);
    fields[HIGH] = MAX(fields[HIGH], start + segment->p_memsz);
    if (address - start < segment->p_memsz) {
        fields[START] = ROUND_DOWN(start, getpagesize());
        fields[END] = ROUND_UP(start + segment->p_memsz, getpagesize());
        fields[OFFSET] = ROUND_DOWN(segment->p_offset, getpagesize());
    }
}

/* The loader has no name for the program, and the process may be gone before the observer can look.
 */
const char *objects_path_of(const LoadedObject *object)
{
    static char name[PATH_MAX];

    if (*object->name)
        return object->name;
    if (!*name)
        SYSTEM_CALL(readlinkat, AT_FDCWD, "/proc/self/exe", name, sizeof name - 1);
    return name;
}

/* Into `found` and `loaded`. */
static bool look_up(Addr address)
{
    Object *object = &found.object;

    if (!loaded_object_at(address, &loaded))
        return false;
    *object = (Object){.fields = {[BIAS] = loaded.bias, [LOW] = ~0ULL}, address, .is_loaded = true};
    for (unsigned i = 0; i < loaded.segment_count; i++)
        take_segment(object, &loaded.segments[i], address);

    const char *name = objects_path_of(&loaded);
    size_t length = strnlen(name, PATH_MAX);

    memcpy(object->bytes + object->fields[ID_SIZE], name, length);
    object->size = object->fields[ID_SIZE] + length;
    return object->fields[END] != 0;
}

static bool is_found(const Object *object)
{
    return memcmp(object->fields, found.object.fields, sizeof object->fields) == 0 &&
           object->size == found.object.size &&
           memcmp(object->bytes, found.object.bytes, object->size) == 0;
}

static void set_loaded(unsigned number, bool is_loaded)
{
    objects[number - 1]->is_loaded = is_loaded;
    JOURNAL(JOURNAL_OBJECT_LOADED, number, is_loaded);
}

static void describe(const Object *object)
{
    journal_add(JOURNAL_OBJECT, object->fields, FIELDS, object->bytes, object->size);
}

static unsigned add_found(void)
{
    static char *pool;
    static size_t left;
    size_t size = ROUND_UP(sizeof(Object) + found.object.size, sizeof(ULong));

    if (left < size) {
        pool = own_map(POOL_BYTES);
        left = pool ? POOL_BYTES : 0;
    }
    if (count == MOST_OBJECTS || !pool)
        return 0;
    left -= size;
    objects[count] = memcpy(pool + left, &found, size);
    describe(objects[count]);
    return __atomic_add_fetch(&count, 1, __ATOMIC_RELEASE);
}

/* A plugin that comes back to where it was keeps its number, and with that its stacks. Without a
 * build id, it may be another build. */
unsigned object_number_at(Addr address)
{
    for (unsigned i = count; i-- > 0;) {
        const ULong *fields = objects[i]->fields;

        if (objects[i]->is_loaded && fields[START] <= address && address < fields[END])
            return i + 1;
    }
    if (!look_up(address))
        return 0;
    for (unsigned i = 0; i < count && found.object.fields[ID_SIZE]; i++) {
        if (is_found(objects[i])) {
            set_loaded(i + 1, true);
            return i + 1;
        }
    }

    unsigned number = add_found();

    if (number && objects_on_new)
        objects_on_new(&loaded);
    return number;
}

bool object_is_loaded(unsigned number)
{
    return !number || objects[number - 1]->is_loaded;
}

void objects_find_unloaded(void)
{
    for (unsigned i = 0; i < count; i++) {
        if (objects[i]->is_loaded && !(look_up(objects[i]->address) && is_found(objects[i]))) {
            set_loaded(i + 1, false);
            objects_unloadings++;
        }
    }
}

void objects_describe_all(void)
{
    for (unsigned i = 0; i < count; i++) {
        describe(objects[i]);
        if (!objects[i]->is_loaded)
            set_loaded(i + 1, false);
    }
}
