#include "valgrind/roots/object_file.h"

#include "valgrind/code/loaded.h"

static struct {
    Addr start, end; /* Of the latest segment. */
    Addr origin;     /* Where the file's first byte would lie. */
    Int descriptor;  /* Negative if the memory is no loaded object's. */
} file = {.descriptor = -1};

void object_file_close(void)
{
    if (file.descriptor >= 0)
        VG_(close)(file.descriptor);
    file.descriptor = -1;
    file.start = file.end = 0;
}

/* Only objects' files are compared. Any other may be mapped shared, and so hold what the program
 * has stored. */
static void open_file_at(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const HChar *path = object_path_of(segment);

    object_file_close();
    file.start = segment->start;
    file.end = segment->end + 1;
    file.origin = segment->start - (Addr)segment->offset;
    file.descriptor = path ? VG_(fd_open)(path, VKI_O_RDONLY, 0) : -1;
}

Bool object_file_has_word(Addr word, Addr value)
{
    Addr stored;

    if (word < file.start || word >= file.end)
        open_file_at(word);
    return file.descriptor >= 0 &&
           VG_(lseek)(file.descriptor, (Off64T)(word - file.origin), VKI_SEEK_SET) >= 0 &&
           VG_(read)(file.descriptor, &stored, sizeof stored) == sizeof stored && stored == value;
}
