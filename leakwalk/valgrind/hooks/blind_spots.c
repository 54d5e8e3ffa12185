#include "valgrind/hooks/blind_spots.h"

#include "core/answers/listing.h"
#include "core/elf/elf_file.h"
#include "record/heap/heap.h"
#include "record/heap/mappings.h"
#include "valgrind/allocator/redirection.h"
#include "valgrind/arch/arch.h"
#include "valgrind/monitor/memory_map.h"
#include "valgrind/options/options.h"
#include "valgrind/watch/watchlist.h"

enum { NOTABLE_BYTES = 2 << 20, LARGE_BYTES = 16 << 20, LEAST_SHARE_SEEN = 10, STACKS_SHOWN = 3 };

/* The program's own mappings when they were largest, give or take an eighth. */
static struct {
    Array *usage;
    Long bytes;
    ULong mapped_since;
} largest;

static void keep_if_largest(Array *usage)
{
    if (usage_total(usage).bytes > largest.bytes) {
        Array *smaller = largest.usage;

        largest.usage = usage;
        largest.bytes = usage_total(usage).bytes;
        usage = smaller;
    }
    array_delete(usage);
}

void blind_spots_note_mapping(SizeT bytes)
{
    largest.mapped_since += bytes;
    if (largest.mapped_since < MAX(NOTABLE_BYTES, (ULong)largest.bytes / 8))
        return;
    largest.mapped_since = 0;
    keep_if_largest(mappings_unexplained());
}

/* The compiler adds a section that survives stripping. */
static Bool is_pascal_program(void)
{
    ElfFile program = elf_read_header(VG_(cl_exec_fd));

    return elf_has_section(&program, ".fpcdata");
}

static const HChar *why_unhooked(void)
{
    const HChar *preload = text_format("%s/vgpreload_leakwalk-%s-linux.so", VG_(libdir), ARCH_NAME);

    if (VG_(access)(preload, True, False, False) != 0)
        return text_format("%s cannot be read", preload);
    if (redirection_has_preload())
        return "its C library has no symbols that Valgrind can read";
    return "the program is statically linked and stripped, or has no malloc";
}

/* Warns if the program's own mappings dwarf its heap. Otherwise the summary lists them, unless the
 * heap dwarfs them. */
static void report_mappings(void)
{
    ULong heap = heap_ledger.peak.heap;

    keep_if_largest(mappings_unexplained());
    keep_if_largest(memory_map_written()); /* This includes those made writable by mprotect. */
    if (largest.bytes >= LARGE_BYTES && (ULong)largest.bytes > LEAST_SHARE_SEEN * heap)
        VG_(umsg)(
            "Warning: the program mapped %'lld B for itself, but the heap that leakwalk saw\n"
            "peaked at %'llu B. If it has an allocator of its own, name that with --heap-fn;\n"
            "or profile the mappings with --pages-as-heap=yes. They came from:\n",
            largest.bytes, heap);
    else if (VG_(clo_verbosity) > 0 && largest.bytes >= NOTABLE_BYTES &&
             (ULong)largest.bytes > heap / LEAST_SHARE_SEEN)
        VG_(umsg)("Beside its heap, the program mapped %'lld B for itself, which\n"
                  "--pages-as-heap=yes would profile. They came from:\n",
                  largest.bytes);
    else
        return;
    list_sites(platform_log(), largest.usage,
               (ListStyle){.most = STACKS_SHOWN,
                           .callers = VG_(clo_backtrace_size) - 1,
                           .least_bytes = largest.bytes / 100});
}

void blind_spots_report(void)
{
    if (options.pages_as_heap || !options.heap)
        return;
    if (watchlist_is_empty() && is_pascal_program())
        VG_(umsg)(
            "Warning: this is a Free Pascal program, and its heap was not watched. That needs\n"
            "its symbols (compile it with -gw), --capture=shadow, and fpc in --heaps.\n");
    if (sites_are_empty() && watchlist_is_empty() && !redirection_is_in_effect())
        VG_(umsg)(
            "Warning: no allocator was hooked, so the profile is empty:\n%s.\n"
            "Name its allocator with --heap-fn, or see its mappings with --pages-as-heap=yes.\n",
            why_unhooked());
    report_mappings();
}
