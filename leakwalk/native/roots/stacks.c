#include "native/roots/stacks.h"

AddressMap thread_stacks = {.record_size = sizeof(ThreadStack)};
int first_thread_id;
Addr first_thread_variables;
HashTable thread_starts;
SeenThreads seen_threads;

__attribute__((noinline)) Addr stack_pointer_below(void)
{
    return (Addr)__builtin_dwarf_cfa();
}
