#include "valgrind/platform/sets.h"

void *set_new_node(OSet *set, SizeT size)
{
    return VG_(memset)(VG_(OSetGen_AllocNode)(set, size), 0, size);
}

void set_delete(OSet *set, UWord key)
{
    VG_(OSetGen_FreeNode)(set, VG_(OSetGen_Remove)(set, &key));
}

void *set_first_from(OSet *set, UWord key)
{
    VG_(OSetGen_ResetIterAt)(set, &key);
    return VG_(OSetGen_Next)(set);
}
