#include "native/observer/reading/counters_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "core/saving/file_reading.h"
#include "native/shared/system_calls.h"

struct CountersFile counters_file;

/* Only a file in memory has seals, and to open anything else could have effects. */
int counters_file_reopen(const char *link)
{
    static const char name[] = "/memfd:leakwalk ";
    char target[sizeof name - 1];

    return readlink(link, target, sizeof target) == sizeof target &&
                   memcmp(target, name, sizeof target) == 0
               ? open(link, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)
               : -1;
}

/* If the process could shorten the file, the header's pages could vanish. */
bool counters_file_open(struct CountersFile *file, int descriptor)
{
    struct stat status;
    void *header = MAP_FAILED;

    fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK);

    int seals = fcntl(descriptor, F_GET_SEALS);

    if (seals > 0 && (seals & F_SEAL_SHRINK) && fstat(descriptor, &status) == 0 &&
        status.st_size >= COUNTERS_HEADER_BYTES)
        header =
            mmap(NULL, sizeof *file->header, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (header == MAP_FAILED) {
        close(descriptor);
        return false;
    }
    *file = (struct CountersFile){descriptor, status.st_ino, .header = header};
    file->word_bytes = file->header->word_bytes == 4 ? 4 : sizeof(Addr);
    return true;
}

void counters_file_close(struct CountersFile *file)
{
    munmap((void *)file->header, sizeof *file->header);
    close(file->descriptor);
}

bool counters_file_is_unmapped(const struct CountersFile *file, bool waits)
{
    return flock(file->descriptor, LOCK_EX | (waits ? 0 : LOCK_NB)) == 0;
}

bool counters_note_damage(const char *what)
{
    counters_file.damage = counters_file.damage ?: what;
    return false;
}

bool counters_read(ULong offset, void *to, size_t size)
{
    return !counters_file.damage && (file_read_whole(counters_file.descriptor, offset, to, size) ||
                                     counters_note_damage("a part is outside them"));
}

void counters_want(uint32_t wants)
{
    __atomic_fetch_or(&counters_file.header->wants, wants, __ATOMIC_SEQ_CST);
    futex_wake((uint32_t *)&counters_file.header->wants);
}

bool counters_stop_wanting(uint32_t wants)
{
    uint32_t before = __atomic_fetch_and(&counters_file.header->wants, ~wants, __ATOMIC_SEQ_CST);

    futex_wake((uint32_t *)&counters_file.header->wants);
    return before & wants;
}
