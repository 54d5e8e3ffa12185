/* Before 2.76, GLib cuts its objects from pages of its own, where a lost one seems held. It takes
 * each from malloc instead if it finds that it runs under Valgrind, or that G_SLICE says so. So
 * GLib is told that, and nobody else is. */
#include <string.h>

#include "native/library/hooks/next.h"
#include "native/library/sharing/session.h"
#include "native/library/unwind/loaded_objects.h"

ORIGINAL(getenv);

static bool is_in_glib(const void *code)
{
    LoadedObject object;

    return loaded_object_at((Addr)code, &object) && strstr(object.name, "libglib-2.0.so");
}

/* g_getenv leaves by a tail call, so the return address is that of whoever wants to know. */
EXPORTED char *getenv(const char *name)
{
    /* An allocator can ask as it starts, which is too early for the recording to begin. */
    typeof(getenv) *original = __atomic_load_n(&original_getenv.function, __ATOMIC_RELAXED);
    char *value = (original ?: secure_getenv)(name);

    if (value || strcmp(name, "G_SLICE") != 0 || !is_in_glib(__builtin_return_address(0)))
        return value;
    next_ensure();
    return session_state() == SESSION_COUNTING ? "always-malloc" : NULL;
}
