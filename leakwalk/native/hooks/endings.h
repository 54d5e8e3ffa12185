/* Writes the last files, however the program ends. */
#pragma once

/* For on_exit. Registered before the loader's own handler, it runs after all destructors. */
void endings_after_handlers(int status, void *unused);
