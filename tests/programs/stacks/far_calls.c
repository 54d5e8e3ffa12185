/* Calls that go through a stub: a veneer or a retpoline, as the build has it, and the PLT. */
#include "testing.h"

void *library_tail_call(size_t size);

__attribute__((section(".far"), aligned(4))) OPAQUE void *far_away(size_t size)
{
    return library_tail_call(size);
}

OPAQUE static void *near(size_t size)
{
    return malloc(size);
}

int main(void)
{
    void *(*volatile pointer)(size_t) = near;

    USE(library_tail_call(4001)); /* Bound lazily. */
    USE(library_tail_call(4002));
    USE(pointer(4003));
    USE(far_away(4004));
    ALLOCATE(4005);
    return 0;
}
