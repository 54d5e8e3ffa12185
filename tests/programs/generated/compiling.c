/* A runtime that compiles a function to the same address again and again, with a perf map.
 *
 *     compiling MODE
 *
 * Each version is the same code, is called from the same place, and keeps blocks of its own size.
 * With `before`, each is named before it runs, as node does it, and `chroot` does that in the
 * current folder. With `after`, it says "ready", reads a line, changes one of two functions and
 * then writes the map, as the JVM does it. With any other MODE it writes none. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef void Callback(size_t size);
typedef void Compiled(size_t size, Callback *callback);

/* It keeps a frame pointer, and has no unwind table. */
__asm__(".text\n.balign 16\ntemplate:\n"
#if defined __x86_64__
        "push %rbp; mov %rsp, %rbp; sub $32, %rsp; call *%rsi; leave; ret\n"
#elif defined __i386__
        "push %ebp; mov %esp, %ebp; sub $20, %esp; push 8(%ebp); call *12(%ebp); leave; ret\n"
#elif defined __aarch64__
        "stp x29, x30, [sp, -48]!; mov x29, sp; blr x1; ldp x29, x30, [sp], 48; ret\n"
#else
        ".arm\npush {fp, lr}; mov fp, sp; blx r1; pop {fp, pc}\n"
#ifdef __thumb__
        ".thumb\n"
#endif
#endif
        "template_end:\n");
extern const char template[] __attribute__((visibility("hidden")));
extern const char template_end[] __attribute__((visibility("hidden")));

enum { PAGE = 4096, MARGIN = 256 };

static char *page;
static Compiled *changing, *steady;
static void *volatile kept;

/* Valgrind cannot flush a cache under qemu's arm64, so the instructions are written only once. */
static void surround_with(char filler)
{
    size_t size = template_end - template;

    memset((char *)changing - MARGIN, filler, MARGIN);
    memset((char *)changing + size, filler, MARGIN);
}

static __attribute__((noinline)) void keep(size_t size)
{
    for (int i = 0; i < 10; i++)
        kept = malloc(size);
}

static __attribute__((noinline)) void run(Compiled *code, size_t size)
{
    code(size, keep);
    kept = NULL;
}

static FILE *open_map(void)
{
    char path[100];

    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    return fopen(path, "w");
}

static void name(FILE *map, Compiled *code, const char *text)
{
    fprintf(map, "%lx %x %s\n", (unsigned long)code, (int)(template_end - template), text);
    fflush(map);
}

/* Each would name the code, if it were taken. */
static void add_malformed_lines(FILE *map)
{
    unsigned long start = (unsigned long)changing;

    fprintf(map, "\n%lx\n%lx 40\n%lx 40 \n%lx 0 wrong\n%lx 4g wrong\n%lxz 40 wrong\n", start, start,
            start, start, start, start);
    fprintf(map, "%lx -1 wrong\n%lx %lx wrong\n1%016lx 40 wrong\n", start, start, ~0UL, start);
    fprintf(map, "10 10 %4090s%lx 40 wrong\n", "long", start);
    fflush(map);
}

int main(int argc, char **argv)
{
    static const char *const names[] = {
        "JS:~first /srv/my app.js:3:20", "JS:*second /srv/b.js:7:1\r",
        "void shop.Cart.add(int, int)", "evil\033[31m", "RegExp:secret"};
    bool is_confined = argc > 1 && strcmp(argv[1], "chroot") == 0 && chroot(".") == 0;
    FILE *map = is_confined || strcmp(argv[1], "before") == 0 ? open_map() : NULL;
    volatile int versions = sizeof names / sizeof *names;

    page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    changing = memcpy(page + 1024, template, template_end - template);
    steady = memcpy(page + 2048, template, template_end - template);
    for (int version = 0; version < versions; version++) {
        if (map) {
            name(map, changing, names[version]);
            add_malformed_lines(map);
        }
        run(changing, 1001 + version);
    }
    if (strcmp(argv[1], "after") == 0) {
        run(steady, 2001);
        puts("ready");
        fflush(stdout);
        getchar();
        surround_with(1);
        map = open_map();
        name(map, changing, "void Late.replaced()");
        name(map, steady, "void Late.kept()");
    }
    return 0;
}
