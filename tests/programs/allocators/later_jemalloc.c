/* What later versions of jemalloc add, and Redis's copy of it. They are built on two of its
 * internal functions, so that no other entry point sees these calls. */
#include <string.h>

#ifndef PREFIX
#define PREFIX "je_"
#endif

void *je_malloc_default(size_t size);
void je_free_default(void *block);
size_t size_of(void *block, int flags) __asm__(PREFIX "sallocx");

void free_1(void *block) __asm__(PREFIX "free_sized");
void free_2(void *block) __asm__(PREFIX "free_aligned_sized");
void free_3(void *block) __asm__(PREFIX "free_with_usize");
void *new_block(size_t size, size_t *usable) __asm__(PREFIX "malloc_with_usize");
void *zeroed(size_t count, size_t size, size_t *usable) __asm__(PREFIX "calloc_with_usize");
void *moved(void *old, size_t size, size_t *was,
            size_t *usable) __asm__(PREFIX "realloc_with_usize");

void free_1(void *block)
{
    je_free_default(block);
}

void free_2(void *block)
{
    je_free_default(block);
}

void free_3(void *block)
{
    je_free_default(block);
}

void *new_block(size_t size, size_t *usable)
{
    void *block = je_malloc_default(size);

    *usable = size_of(block, 0);
    return block;
}

void *zeroed(size_t count, size_t size, size_t *usable)
{
    return memset(new_block(count * size, usable), 0, count * size);
}

void *moved(void *old, size_t size, size_t *was, size_t *usable)
{
    void *block = new_block(size, usable);

    *was = size_of(old, 0);
    memcpy(block, old, *was < size ? *was : size);
    je_free_default(old);
    return block;
}
