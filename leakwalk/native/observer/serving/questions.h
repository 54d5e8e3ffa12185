/* Answers `leakwalk --ask`, on a socket with an abstract name. Only root, the observer's user and
 * the process's are answered. Nothing here waits for an asker.
 *
 * The asker sends the question and a NUL, and gets what record/questions/reply.h describes. */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

/* For the process in `proc`. It is the same from inside its container, and from outside. Gives the
 * address's length. */
socklen_t questions_address(struct sockaddr_un *address);

/* Gives a descriptor that is readable when there is something to do, or -1. */
int questions_listen(void);

/* Answers at most one question. The ledger is up to date. */
void questions_serve(int events);
void questions_stop(void);

/* A field of the process's stat file, numbered as in proc(5), from the third on. "" if it is gone.
 */
enum { STAT_STATE = 3, STAT_THREADS = 20, STAT_START = 22 };
const char *questions_stat_field(unsigned number);
