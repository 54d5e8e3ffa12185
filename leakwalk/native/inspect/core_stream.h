/* A core as a file that can be read at any offset. */
#pragma once

/* Gives a descriptor. One that is compressed or is a pipe goes to a temporary file with no name,
 * through the program for its format. "-" is standard input. It may abandon the walk. */
int core_stream_open(const char *path);
