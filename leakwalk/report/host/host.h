/* leakwalk-report as a host of core/: on the C library and GLib. */
#pragma once

#include <glib.h>

#include "core/base/text.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Array, array_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Buffer, buffer_destroy)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HashTable, hash_destroy)

/* The first is for what CI looks out for: growth, or a leak. */
enum { EXIT_FOUND = 1, EXIT_TROUBLE = 2 };

/* Says so on standard error, and exits with EXIT_TROUBLE. */
__attribute__((noreturn)) void fail(const char *format, ...) PRINTF_LIKE(1, 2);
