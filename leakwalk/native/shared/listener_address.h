/* A process hands its counters to the listener through a socket with an abstract name, which
 * neither chroot nor setuid puts out of reach. The message is a Greeting, with the descriptor. */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "core/base/types.h"

typedef struct {
    ULong secret;
    int32_t process, parent; /* As it has them. There is a parent only after a fork. */
} Greeting;

typedef struct {
    sa_family_t family;
    char name[sizeof "\0leakwalk-" + 15];
} ListenerAddress;

static inline ListenerAddress listener_address(ULong number)
{
    ListenerAddress address = {AF_UNIX, "\0leakwalk-"};

    for (char *digit = address.name + sizeof "leakwalk-";
         digit < address.name + sizeof address.name; number >>= 4)
        *digit++ = "0123456789abcdef"[number % 16];
    return address;
}
