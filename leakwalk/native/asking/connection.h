/* Puts a question to the process in `proc`, whichever recorder it has. */
#pragma once

#include "record/questions/reply.h"

typedef struct {
    int descriptor; /* Readable when more of the reply has come. */
    ReplyReader reader;
    Buffer text; /* As the process sent it, so not fit for a terminal. */
} Connection;

/* Fills `proc` in, or ends with an error. A process that has only just started is given a moment to
 * get its recorder. */
void connection_find_process(int pid);

/* It does not wait for the reply, though that has failed already if the process cannot be asked.
 * `file` can be NULL. */
void connection_open(Connection *connection, const char *question, Output *file);

/* Waits for the next part of an unfinished reply. */
void connection_read(Connection *connection);

/* Opens it, and waits for all of the reply. Gives whether that succeeded. */
bool connection_ask(Connection *connection, const char *question, Output *file);

/* Visits the lines of the text, which it cuts up. */
void connection_each_line(Connection *connection, void (*visit)(char *line, void *data),
                          void *data);

/* Makes the text safe, and prints it: to standard error, if the reply has failed. */
void connection_print(Connection *connection);

void connection_close(Connection *connection);
