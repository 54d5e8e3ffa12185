#include "valgrind/allocator/own_operators.h"

#include "core/base/text.h"
#include "valgrind/stacks/capture.h"
#include "valgrind/watch/watchlist.h"

static Bool is_own(const Provider *provider)
{
    static const HChar *const standard[] = {"libstdc++*", "libc++*", NULL};

    return provider->has_operators && !provider->is_copy &&
           !text_matches_any(provider->object->soname, standard);
}

static Bool has_new_objects = True;

void own_operators_note_load(void)
{
    has_new_objects = True;
}

static Bool has_own_operators(const CodeObject *object, const void *unused)
{
    (void)unused;
    return is_own(provider_at(object->start));
}

static Bool any_were_loaded(void)
{
    static Bool any;

    if (!any && has_new_objects)
        any = objects_find(has_own_operators, NULL) != NULL;
    has_new_objects = False;
    return any;
}

/* The standard has every other form call one of these, which may be the program's. */
static Bool is_basic_form(const HChar *name)
{
    static const HChar *const forms[] = {"_Znw?", "_Znw?St11align_val_t", "_ZdlPv",
                                         "_ZdlPvSt11align_val_t", NULL};

    return text_matches_any(name, forms);
}

Bool own_operators_allow_replacing(const Provider *provider, const HChar *name)
{
    return !is_own(provider) && (is_basic_form(name) || !any_were_loaded());
}

/* Unwatched operators are profiled by their calls of malloc. That is better if malloc is watched:
 * an inlined delete calls free, which would look for the block in another heap than new's. */
void own_operators_watch(Addr entry, const HChar *name)
{
    if (capture_options.mode == CAPTURE_SHADOW && !watchlist_has_malloc())
        watchlist_add_function(entry,
                               is_operator_new(name) ? "new=alloc(size)" : "delete=free(ptr)");
}
