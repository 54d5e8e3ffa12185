#include "record/questions/memory_split.h"

#include "core/answers/listing.h"
#include "core/options/options.h"

enum { MAPPING_SITES_SHOWN = 10 };

static void print_row(Output *out, const char *name, MemoryAmount amount)
{
    print(out, "%-18s %16s %16s\n", name, text_number((Long)amount.mapped),
          text_number((Long)amount.resident));
}

void memory_split_print(Output *out, const MemorySplit *split, ULong live_bytes, const char *note)
{
    MemoryAmount heap = split->heap;
    MemoryAmount live = {.mapped =
                             MIN(live_bytes, heap.mapped)}; /* A pool can be a static array. */
    MemoryAmount total = {0};

    live.resident = MIN(live.mapped, heap.resident);

    const struct {
        const char *name;
        MemoryAmount amount;
    } rows[] = {
        {"live blocks", live},
        {"allocator slack", {heap.mapped - live.mapped, heap.resident - live.resident}},
        {"thread stacks", split->stacks},
        {"own mappings", split->own},
        {"files", split->files},
        {"reserved", split->reserved},
    };
    print(out, "%-18s %16s %16s\n", "", "mapped B", "in RAM B");
    for (unsigned i = 0; i < COUNT_OF(rows); i++) {
        print_row(out, rows[i].name, rows[i].amount);
        total.mapped += rows[i].amount.mapped;
        total.resident += rows[i].amount.resident;
    }
    print_row(out, "total", total);
    if (note)
        print(out, "%s\n", note);
    print(out, "Own mappings, by what made them:\n");
    list_sites(out, split->own_by_context,
               (ListStyle){.most = MAPPING_SITES_SHOWN, .callers = options.leak_frames - 1});
}
