/* Answers `leakwalk --ask`, on a socket with an abstract name. Only root, the observer's user and
 * the process's are answered.
 *
 * The asker sends its folder, a NUL, and the question, and shuts its side down. It gets the answer,
 * a NUL, and '0' if that succeeded or '1'. */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

/* For a process as the caller numbers it. It is the same from inside its container, and from
 * outside. Gives the address's length. */
socklen_t questions_address(int pid, struct sockaddr_un *address);

/* Gives the socket, or -1. */
int questions_listen(void);

/* Takes one asker. The ledger is up to date. */
void questions_serve(int socket);
void questions_stop(void);
