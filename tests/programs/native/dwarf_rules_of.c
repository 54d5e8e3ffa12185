/* Prints the unwinder's rule at each address on standard input, in the library that is named: its
 * kind, its size, and where the return address and the frame pointer are.
 *
 * With no argument, it looks rules up in damaged copies of its own tables, between pages that
 * cannot be read, and prints how many it found. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "testing.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

#include "native/library/unwind/object_rules.h"

enum { GUARD_BYTES = 1 << 16, ROUNDS = 20000, MOST_DAMAGE = 40 };

static RuleScratch scratch;

static void print_rules(const char *path)
{
    static const char *const kinds[] = {[RULE_BY_SP] = "sp",
                                        [RULE_BY_FP] = "fp",
                                        [RULE_REALIGNED] = "exp",
                                        [RULE_UNKNOWN] = "unknown",
                                        [RULE_FIRST] = "first"};
    void *library = dlopen(path, RTLD_LAZY);
    struct link_map *map;
    LoadedObject object;
    char line[32];

    REQUIRE(library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0);
    REQUIRE(loaded_object_at((Addr)map->l_ld, &object));
    while (fgets(line, sizeof line, stdin)) {
        Rule rule = object_rule(&scratch, &object, object.bias + strtoul(line, NULL, 10), true);

        printf("%s %zu %zu %zu\n", kinds[rule.kind], rule.size * sizeof(Addr),
               rule.return_at * sizeof(Addr), (size_t)rule_fp_at(rule, 0) * sizeof(Addr));
    }
}

static unsigned count_rules_despite_damage(void)
{
    LoadedObject own;
    unsigned found = 0;

    REQUIRE(loaded_object_at((Addr)print_rules, &own));

    const ElfW(Phdr) *header = loaded_segment_of_type(&own, PT_GNU_EH_FRAME);
    const ElfW(Phdr) *load = loaded_segment_at(&own, own.bias + header->p_vaddr);
    size_t bytes = load->p_vaddr + load->p_memsz - header->p_vaddr;
    char *area = mmap(NULL, 3 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ElfW(Phdr) segments[] = {*header, {PT_LOAD, .p_vaddr = header->p_vaddr, .p_memsz = bytes}};

    REQUIRE(bytes < GUARD_BYTES);
    REQUIRE(mprotect(area + GUARD_BYTES, GUARD_BYTES, PROT_READ | PROT_WRITE) == 0);
    for (unsigned round = 0; round < ROUNDS; round++) {
        char *copy = area + (round % 2 ? GUARD_BYTES : 2 * GUARD_BYTES - bytes);
        LoadedObject damaged = {(Addr)copy - header->p_vaddr, segments, COUNT_OF(segments), ""};
        Addr pc = (Addr)print_rules - own.bias + damaged.bias + random() % 4096;

        memcpy(copy, (const void *)(own.bias + header->p_vaddr), bytes);
        for (long count = random() % MOST_DAMAGE; count > 0; count--)
            copy[random() % bytes] = (char)random();
        if (round % 3 == 0)
            copy[3] = (char)0xff; /* As if it had no index. */
        found += object_rule(&scratch, &damaged, pc, true).kind < RULE_UNKNOWN && round % 3 == 0;
    }
    return found;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        print_rules(argv[1]);
    else
        printf("%u\n", count_rules_despite_damage());
    return 0;
}
