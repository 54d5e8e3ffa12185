#include "native/library/hooks/environment.h"

#include "native/library/base/own_memory.h"
#include "native/library/sharing/session.h"

#include <string.h>
#include <unistd.h>

static const char preload[] = "LD_PRELOAD=";

/* Whole entries. */
static char *our_preload, *our_settings;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Gives whether the user has a value, which is then all that is left. */
static bool take_out_libraries(char *entry)
{
    char *users = strchrnul(entry, ' ');
    bool has_users = *users;

    if (settings.follows_first && (our_preload = own_map(users - entry + 1)))
        memcpy(our_preload, entry, users - entry);
    if (has_users)
        memmove(entry + strlen(preload), users + 1, strlen(users + 1) + 1);
    return has_users;
}

void environment_restore(void)
{
    char **kept = environ;

    for (char **entry = environ; *entry; entry++) {
        if (starts_with(*entry, SETTINGS_VARIABLE "=")) {
            /* A program may write its title over the first. */
            if (settings.follows_first && (our_settings = own_map(strlen(*entry) + 1)))
                stpcpy(our_settings, *entry);
        } else if (!starts_with(*entry, preload) || take_out_libraries(*entry)) {
            *kept++ = *entry;
        }
    }
    while (*kept)
        *kept++ = NULL;
}

char **environment_with_ours(char **programs)
{
    static char **copy;
    static size_t bytes;
    const char *users = NULL;
    size_t count = 0;

    if (!our_preload || !our_settings)
        return programs;
    for (; programs && programs[count]; count++)
        users = starts_with(programs[count], preload) ? programs[count] + strlen(preload) : users;
    if (copy)
        own_unmap(copy, bytes);
    bytes = (count + 3) * sizeof *copy + strlen(our_preload) + strlen(users ?: "") + 2;
    if (!(copy = own_map(bytes)))
        return programs;

    char *joined = (char *)(copy + count + 3);
    char *end = stpcpy(joined, our_preload);

    if (users)
        stpcpy(stpcpy(end, " "), users);
    for (size_t i = 0; i < count; i++)
        copy[i] = starts_with(programs[i], preload) ? joined : programs[i];
    copy[count] = our_settings;
    copy[count + 1] = users ? NULL : joined;
    return copy;
}
