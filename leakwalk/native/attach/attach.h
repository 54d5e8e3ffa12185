/* leakwalk --native --pid: has a running process load the library, and then observes it. */
#pragma once

#include "native/attach/inject.h"

/* Gives the command's exit status, once all is written. */
int attach(int pid, Libraries libraries);
