/* Hardly uses the heap, and grows all the same. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PICTURE_BYTES = 1 << 20 };

static void *save(void *picture)
{
    return picture;
}

static void show_picture(void)
{
    int file = open("/dev/zero", O_RDONLY);
    void *pixels =
        mmap(NULL, PICTURE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_t saver;

    if (read(file, pixels, PICTURE_BYTES) > 0)
        pthread_create(&saver, NULL, save, pixels);
}

int main(void)
{
    for (int number = 0; number < 30; number++)
        show_picture();
    sleep(1);
}
