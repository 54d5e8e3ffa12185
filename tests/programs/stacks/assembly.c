/* Calls and returns that only assembly or generated code can be relied on to make. Each function
 * is given `leaf` and a size to call it with. */
#include "testing.h"

#include <string.h>
#include <sys/mman.h>

typedef void Caller(size_t size, void (*function)(size_t));

#define FUNCTION(name, body)                                                                       \
    Caller name;                                                                                   \
    extern const char name##_end[] __attribute__((visibility("hidden")));                          \
    __asm__(".pushsection .text\n.balign 4\n.globl " #name "\n.type " #name                        \
            ", %function\n" MODE #name ":\n" body #name "_end:\n.size " #name ", . - " #name       \
            "\n.popsection\n")

#if defined(__x86_64__)
#define MODE ""
FUNCTION(plain, "push %rax\n call *%rsi\n pop %rax\n ret\n");
FUNCTION(odd_calls, "push %rax\n call 1f\n 1: pop %rax\n call 2f\n .long 0\n 2: pop %rax\n"
                    "call *%rsi\n pop %rax\n ret\n");
FUNCTION(odd_returns, "push %rax\n call 1f\n call 2f\n call *%rsi\n pop %rax\n ret\n"
                      "1: nop\n pop %rax\n jmp *%rax\n"
                      "2: lea 3f(%rip), %rax\n push %rax\n ret\n 3: ret\n");
#elif defined(__i386__)
#define MODE ""
#define CALL "push 4(%esp)\n call *12(%esp)\n pop %eax\n ret\n"
FUNCTION(plain, CALL);
FUNCTION(odd_calls, "call 1f\n 1: pop %eax\n call 2f\n .long 0\n 2: pop %eax\n" CALL);
FUNCTION(odd_returns, "call 1f\n push %eax\n call 2f\n" CALL "1: nop\n pop %eax\n jmp *%eax\n"
                      "2: ret $4\n");
#elif defined(__aarch64__)
#define MODE ""
#define ENTER "stp x29, x30, [sp, -16]!\n"
#define CALL "blr x1\n ldp x29, x30, [sp], 16\n ret\n"
FUNCTION(plain, ENTER CALL);
FUNCTION(odd_calls, ENTER "b 1f\n nop\n 1: adr x2, 2f\n br x2\n nop\n 2:" CALL);
FUNCTION(odd_returns, ENTER "bl 1f\n bl 2f\n" CALL "1: br x30\n 2: mov x3, x30\n ret x3\n");
#else
#ifdef __thumb__
#define MODE ".syntax unified\n.thumb_func\n"
#else
#define MODE ".syntax unified\n"
#endif
#define ENTER "push {r4, lr}\n"
#define CALL "blx r1\n pop {r4, pc}\n"
FUNCTION(plain, ENTER CALL);
FUNCTION(odd_calls, ENTER "cmp r0, r0\n it ne\n blne 1f\n it ne\n blxne r1\n"
                          "it eq\n bleq 1f\n cmp r0, r0\n it eq\n blxeq r1\n pop {r4, pc}\n"
                          "1: bx lr\n");
FUNCTION(odd_returns,
         ENTER "bl 1f\n bl 2f\n bl 3f\n bl 4f\n" CALL
               "1: push {lr}\n cmp r0, r0\n it ne\n ldrne pc, [sp], #4\n"
               "ldr pc, [sp], #4\n"
               "2: mov r3, lr\n bx r3\n"
               "3: cmp r0, r0\n it ne\n bxne lr\n it ne\n movne pc, lr\n it eq\n bxeq lr\n"
               "4: push {r4, lr}\n cmp r0, r0\n it ne\n popne {r4, pc}\n"
               "it eq\n popeq {r4, pc}\n");
#endif

OPAQUE static void leaf(size_t size)
{
    ALLOCATE(size);
}

OPAQUE static Caller *copy_of_plain(void)
{
    size_t thumb_bit = (size_t)plain & 1;
    const char *start = (const char *)plain - thumb_bit;
    char *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    /* Valgrind reads new code as data, and cannot flush a cache under qemu's arm64. */
    memcpy(code, start, plain_end - start);
    return (Caller *)(code + thumb_bit);
}

int main(void)
{
    odd_calls(3001, leaf);
    odd_returns(3002, leaf);
    copy_of_plain()(3003, leaf);
    leaf(3004);
    return 0;
}
