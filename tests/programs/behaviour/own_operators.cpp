/* Has its own operator new and delete, which the library's other forms call. VARIANT says where
 * they take memory from: 0 is malloc, 1 is malloc with a header, and 2 is an array. */
#include "testing.h"

#include <new>

enum { HEADER = VARIANT == 1 ? 16 : 0 };
static int news, deletes;
void *held[2];

OPAQUE void *operator new(size_t size)
{
    alignas(16) static char pool[1 << 16];
    static size_t used;

    news++;
    if (VARIANT == 0)
        return malloc(size);
    if (VARIANT == 1)
        return &((char *)malloc(HEADER + size))[HEADER];
    used += (size + 31) & -16;
    return pool + sizeof pool - used;
}

OPAQUE void operator delete(void *block) noexcept
{
    deletes++;
    if (VARIANT != 2)
        free((char *)block - HEADER);
}

OPAQUE static void use()
{
    operator delete(operator new(1));
    operator delete(operator new(2, std::nothrow), 2);
    operator delete[](operator new[](3), 3);
    operator delete[](operator new[](4, std::nothrow), std::nothrow);
    held[0] = operator new(1001);                 /* @1001 */
    held[1] = operator new[](1002, std::nothrow); /* @1002 */
    USE(operator new[](1003));                    /* @1003 */
    operator delete(operator new(5));
}

int main()
{
    use();
    printf("%d new, %d delete\n", news, deletes);
    return 0;
}
