#include "base/program_memory.h"

#include "base/text.h"

/* A page past the end of its file, or one made a guard by madvise, looks like any other to
 * Valgrind. This futex call has the kernel read a word, and wakes nobody. */
static Bool page_is_readable(Addr address)
{
    enum { COMPARE_AND_REQUEUE = 4, PRIVATE = 128 };
    Addr word = VG_ROUNDDN(address, sizeof(Int));
    SysRes result =
        VG_(do_syscall)(__NR_futex, word, COMPARE_AND_REQUEUE | PRIVATE, 0, 0, word, 0, 0, 0);

    return !sr_isError(result) || sr_Err(result) != VKI_EFAULT;
}

/* Where the run that holds `start` ends, or 0 at the top of memory. */
static Addr run_from(Addr start, Bool *readable)
{
    const NSegment *segment = VG_(am_find_nsegment)(start);

    /* Every target's hardware lets a writable page be read. */
    *readable = segment && (segment->kind & (SkAnonC | SkFileC | SkShmC)) &&
                (segment->hasR || segment->hasW);
    if (segment && (!*readable || segment->isCH))
        return segment->end + 1;
    *readable = *readable && page_is_readable(start);
    return VG_PGROUNDDN(start) + VKI_PAGE_SIZE;
}

void memory_each_word(Addr start, Addr end, WordsVisitor visit, void *data)
{
    start = VG_ROUNDUP(start, sizeof(Addr));
    end = VG_ROUNDDN(end, sizeof(Addr));
    while (start < end) {
        Bool readable;
        Addr run_end = MIN(run_from(start, &readable) - 1, end - 1) + 1;

        if (readable)
            visit((const Addr *)start, (run_end - start) / sizeof(Addr), data);
        start = run_end;
    }
}

Bool memory_read(Addr start, void *copy, SizeT length)
{
    Bool readable = start + length >= start;

    for (Addr at = start; readable && at - start < length;)
        at = run_from(at, &readable);
    if (readable)
        VG_(memcpy)(copy, (const void *)start, length);
    return readable;
}

Addr memory_word(Addr address)
{
    Addr word;

    return memory_read(address, &word, sizeof word) ? word : 0;
}

const HChar *memory_string(Addr start, SizeT most)
{
    Bool readable = True;

    for (Addr at = start, end = start; at - start < most; at++) {
        if (at == end)
            end = run_from(at, &readable);
        if (!readable)
            break;
        if (!*(const HChar *)at)
            return text_intern((const HChar *)start);
    }
    return NULL;
}
