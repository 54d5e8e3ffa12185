#include "record/process/memory.h"

#include "core/base/text.h"
#include "record/process/process.h"

void memory_each_word(Addr start, Addr end, WordsVisitor visit, void *data)
{
    start = ROUND_UP(start, sizeof(Addr));
    end = ROUND_DOWN(end, sizeof(Addr));
    while (start < end) {
        bool readable;
        Addr run_end = MIN(process_readable_run(start, &readable) - 1, end - 1) + 1;

        if (readable)
            visit((const Addr *)start, (run_end - start) / sizeof(Addr), data);
        start = run_end;
    }
}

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

const char *memory_string(Addr start, size_t most)
{
    bool readable = true;

    for (Addr at = start, end = start; at - start < most; at++) {
        if (at == end)
            end = process_readable_run(at, &readable);
        if (!readable)
            break;
        if (!*(const char *)at)
            return text_intern((const char *)start);
    }
    return NULL;
}
