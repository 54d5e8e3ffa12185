#include "record/python/hooks.h"

#include <string.h>

#include "record/python/births.h"

PythonHooks python_hooks;

enum { FIRST_DOMAIN = 1 }; /* After the raw one, which is malloc. */

typedef void (*Destructor)(Addr object);

/* As PyObjectArenaAllocator. It gives pymalloc's arenas and, from 3.11, the memory of frames. */
typedef struct {
    void *context;
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory, size_t size);
} ArenaAllocator;

static ArenaAllocator original_arenas;
static Destructor original_code_destructor;
static void (*get_allocator)(int domain, PythonAllocator *allocator);
static void (*set_allocator)(int domain, PythonAllocator *allocator);

static Addr find(const char *symbol)
{
    const PythonImage *image = &python_hooks.stacks->layout.image;

    return image->find(image, symbol);
}

static Addr *field_of(Addr object, LayoutField field)
{
    return (Addr *)(object + python_hooks.stacks->layout.at[field]);
}

/* The context stays as it is, so a thread that sees half of the change comes to no harm. */
static void wrap_allocators(void)
{
    for (int domain = 0; domain < PYTHON_DOMAINS; domain++) {
        PythonAllocator present;

        get_allocator(FIRST_DOMAIN + domain, &present);
        if (present.allocate == python_hooks.ours[domain].allocate)
            continue;
        python_hooks.originals[domain] = present;
        python_hooks.ours[domain].context = present.context;
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
        set_allocator(FIRST_DOMAIN + domain, &python_hooks.ours[domain]);
    }
}

bool python_hooks_watch_releases(bool is_wanted)
{
    for (int domain = 0; domain < PYTHON_DOMAINS; domain++) {
        PythonAllocator present;

        get_allocator(FIRST_DOMAIN + domain, &present);
        if (present.allocate != python_hooks.ours[domain].allocate)
            return false;
        present.release = (is_wanted ? python_hooks.ours : python_hooks.originals)[domain].release;
        set_allocator(FIRST_DOMAIN + domain, &present);
    }
    return true;
}

/* PYTHONMALLOC and -X dev put other allocators in the place of ours, before either has been used.
 */
static void *allocate_arena(void *context, size_t size)
{
    if (!python_hooks.has_been_called) {
        python_hooks.has_been_called = true;
        wrap_allocators();
    }
    return original_arenas.allocate(context, size);
}

/* It may hold the frames of a daemon thread that has not yet seen that the interpreter is ending.
 */
static void release_arena(void *context, void *memory, size_t size)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (!python_is_finalizing(python_hooks.stacks) ||
        !__atomic_load_n(&python_hooks.unlocked_readers, __ATOMIC_SEQ_CST))
        original_arenas.release(context, memory, size);
}

static void set_destructor(Addr type, Destructor destructor)
{
    __atomic_store_n(field_of(type, TYPE_DEALLOC), (Addr)destructor, __ATOMIC_RELEASE);
}

static void destroy_code(Addr code)
{
    python_note_dead_code(python_hooks.stacks, code);
    original_code_destructor(code);
}

bool python_hooks_install(void)
{
    void (*get_arenas)(ArenaAllocator *) = (typeof(get_arenas))find("PyObject_GetArenaAllocator");
    void (*set_arenas)(ArenaAllocator *) = (typeof(set_arenas))find("PyObject_SetArenaAllocator");

    get_allocator = (typeof(get_allocator))find("PyMem_GetAllocator");
    set_allocator = (typeof(set_allocator))find("PyMem_SetAllocator");
    python_hooks.own_thread_state = (Addr(*)(void))find("PyGILState_GetThisThreadState");
    if (!get_arenas || !set_arenas || !set_allocator || !python_hooks.own_thread_state)
        return false;
    original_code_destructor = (Destructor)*field_of(python_hooks.stacks->code_type, TYPE_DEALLOC);
    set_destructor(python_hooks.stacks->code_type, destroy_code);
    get_arenas(&original_arenas);
    set_arenas(&(ArenaAllocator){original_arenas.context, allocate_arena, release_arena});
    wrap_allocators();
    return true;
}

/* Before 3.13 nothing says when a dead object is used again, so these types' objects are not kept
 * for that. Each destructor frees an object that is not exactly of its type, so the object is given
 * a copy of the type as it dies. That must always be done, since a destructor guards against deep
 * nesting only if it is its type's own. */
#define EACH_REUSED_TYPE(X) X(Tuple) X(List) X(Dict) X(Float)

typedef struct {
    Addr type;
    Destructor original;
    Addr copy[56];
} ReusedType;

static inline void destroy_for_good(ReusedType *reused, Addr object)
{
    Addr *type = field_of(object, OBJECT_TYPE);

    if (*type == reused->type)
        *type = (Addr)reused->copy;
    reused->original(object);
}

#define DEFINE_DESTRUCTOR(name)                                                                    \
    static ReusedType reused_##name;                                                               \
    static void destroy_##name(Addr object)                                                        \
    {                                                                                              \
        destroy_for_good(&reused_##name, object);                                                  \
    }
EACH_REUSED_TYPE(DEFINE_DESTRUCTOR)

/* The first word of the runtime that points to an object, or NULL. */
static Addr *runtime_word_for(Addr object)
{
    CodeRange runtime = python_hooks.runtime;

    for (Addr *word = (Addr *)runtime.start + 1; code_range_holds(runtime, (Addr)word); word++) {
        if (*word == object)
            return word;
    }
    return NULL;
}

/* The place of the floats' list is not published, and releases move it. So one float is let go onto
 * it, to see which word comes to point there. That fails while the list is full, or in another
 * interpreter than the first, and is then tried ever less often. */
static void destroy_float_and_find_list(Addr object)
{
    static ULong deaths;

    deaths++;
    if (python_hooks.spare_floats || (deaths & (deaths - 1)) ||
        *field_of(object, OBJECT_TYPE) != reused_Float.type || runtime_word_for(object)) {
        destroy_Float(object);
        return;
    }
    reused_Float.original(object);

    Addr *head = runtime_word_for(object);

    python_hooks.spare_floats = head ? (int *)(head - 1) : NULL; /* The count comes first. */
}

static void prevent_reuse(ReusedType *reused, const char *symbol, Destructor ours, bool is_wanted)
{
    if (!reused->type && (reused->type = find(symbol))) {
        reused->original = (Destructor)*field_of(reused->type, TYPE_DEALLOC);
        memcpy(reused->copy, (const void *)reused->type, sizeof reused->copy);
        /* A type may not yet have inherited this. */
        if (!*field_of((Addr)reused->copy, TYPE_FREE))
            *field_of((Addr)reused->copy, TYPE_FREE) = find("PyObject_Free");
    }
    if (reused->type)
        set_destructor(reused->type, is_wanted ? ours : reused->original);
}

static int trace_reference(Addr object, int event, void *data)
{
    enum { CREATED };

    (void)data;
    if (event == CREATED && python_hooks.watches_free_lists)
        python_hooks.on_new_object(object, PYTHON_LINK_WORDS * sizeof(Addr));
    return 0;
}

/* A debug build lets only a thread with the GIL do this, and a free-threaded one stops the others
 * for it. */
static void trace_references(bool is_running)
{
    typedef typeof(trace_reference) *Tracer;
    Tracer (*get)(void **data) = (typeof(get))find("PyRefTracer_GetTracer");
    int (*set)(Tracer tracer, void *data) = (typeof(set))find("PyRefTracer_SetTracer");

    if (get && set && !find("_Py_NegativeRefcount") &&
        !(is_running && python_hooks.stacks->layout.version.is_free_threaded) &&
        !get(&(void *){NULL}))
        set(trace_reference, NULL);
}

void python_hooks_watch_free_lists(bool is_wanted, bool is_running)
{
    unsigned minor = python_hooks.stacks->layout.version.minor;

    if (is_wanted == python_hooks.watches_free_lists)
        return;
    python_hooks.watches_free_lists = is_wanted;
    if (minor < 13) {
#define PREVENT_REUSE(name)                                                                        \
    prevent_reuse(&reused_##name, "Py" #name "_Type", destroy_##name, is_wanted);
        EACH_REUSED_TYPE(PREVENT_REUSE)
        if (is_wanted && minor >= 11 && reused_Float.type)
            set_destructor(reused_Float.type, destroy_float_and_find_list);
    } else if (is_wanted) {
        trace_references(is_running);
    }
}
