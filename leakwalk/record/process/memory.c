#include "record/process/memory.h"

#include "core/base/text.h"
#include "record/process/process.h"

bool memory_read(Addr start, void *copy, size_t length)
{
    bool readable = start + length >= start;

    for (Addr at = start; readable && at - start < length;)
        at = process_readable_run(at, &readable);
    if (readable)
        memcpy(copy, (const void *)start, length);
    return readable;
}

Addr memory_word(Addr address)
{
    Addr word;

    return memory_read(address, &word, sizeof word) ? word : 0;
}
