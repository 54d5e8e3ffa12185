/* An allocator with C23's free_sized, which does not go through free. */
#include <stddef.h>

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void libc_free(void *memory) __asm__("__libc_free");

void *malloc(size_t size)
{
    return libc_malloc(size);
}

void free_sized(void *memory, size_t size)
{
    (void)size;
    libc_free(memory);
}
