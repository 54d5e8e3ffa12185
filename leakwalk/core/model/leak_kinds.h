/* The kinds of root and of block that a walk tells apart. graph.h defines those of block. */
#pragma once

/* In order of trust: the first kinds are least likely to hold a stale pointer. */
typedef enum { ROOT_GLOBAL, ROOT_TLS, ROOT_MAPPING, ROOT_STACK, ROOT_REGISTERS } RootKind;

/* The first four are in the order of LEAK_KIND_NAMES. */
typedef enum { LEAK_REACHABLE, LEAK_POSSIBLE, LEAK_INDIRECT, LEAK_DEFINITE, LEAK_GARBAGE } LeakKind;
enum { LEAK_KINDS = LEAK_GARBAGE };
#define LEAK_KIND_NAMES "reachable,possible,indirect,definite"
