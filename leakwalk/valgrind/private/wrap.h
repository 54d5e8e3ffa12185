/* The notation of interface.h for a function of Valgrind's that is wrapped at link time. */
#pragma once

/* Declares Valgrind's prefix(name); wrapped_NAME, which the tool must define and which all other
 * objects then call in its place; and real_NAME, which calls the original. All three have one
 * signature, so a wrapper or an installed header that differs from it does not compile. */
#define WRAP(result, prefix, name, ...)                                                            \
    result prefix(name)(__VA_ARGS__);                                                              \
    result wrapped_##name(__VA_ARGS__) LINK_NAME(__wrap_, prefix(name));                           \
    result real_##name(__VA_ARGS__) LINK_NAME(__real_, prefix(name))

/* The prefix is VG_, ML_, or this one: VEX's names have none. */
#define VEX_(name) name

#define NO_RETURN __attribute__((noreturn)) void

/* In two steps, so that the prefix is expanded first. */
#define LINK_NAME(start, symbol) LINK_NAME_OF(start, symbol)
#define LINK_NAME_OF(start, symbol) __asm__(VG_STRINGIFY(start##symbol))
