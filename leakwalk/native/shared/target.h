/* What the recorder knows of the processor that it is built for. */
#pragma once

#if defined(__x86_64__)
#define TARGET_NAME "amd64"
#elif defined(__i386__)
#define TARGET_NAME "x86"
#elif defined(__arm__)
#define TARGET_NAME "arm"
#else
#define TARGET_NAME "arm64"
#endif

/* Set in the address of Thumb code. */
#ifdef __arm__
#define THUMB_BIT 1UL
#else
#define THUMB_BIT 0UL
#endif

/* The bits of a pointer that are the address: arm64 ignores the top byte. */
#ifdef __aarch64__
#define ADDRESS_MASK (~0UL >> 8)
#else
#define ADDRESS_MASK (~0UL)
#endif

/* How far below the stack pointer a function may keep its variables. */
#ifdef __x86_64__
#define RED_ZONE_BYTES 128
#else
#define RED_ZONE_BYTES 0
#endif
