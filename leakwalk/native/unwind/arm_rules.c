/* Rules on ARM, from the code of the loaded objects. */
#include "native/unwind/object_rules.h"

#ifdef __arm__

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "native/unwind/arm_frames.h"

/* Unlike dl_iterate_phdr, this takes no lock, which a fork could leave held in the child. */
static bool find_code(Addr pc, ArmCode *code)
{
    struct dl_find_object object;

    if (_dl_find_object((void *)pc, &object) != 0)
        return false;

    const Elf32_Ehdr *header = object.dlfo_map_start;
    bool is_program = object.dlfo_link_map == _r_debug.r_map;

    if (!is_program && memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return false;

    const Elf32_Phdr *segments =
        (const Elf32_Phdr *)(is_program ? getauxval(AT_PHDR) : (Addr)header + header->e_phoff);
    unsigned count = is_program ? getauxval(AT_PHNUM) : header->e_phnum;

    for (const Elf32_Phdr *segment = segments; segment < segments + count; segment++) {
        Addr start = object.dlfo_link_map->l_addr + segment->p_vaddr;

        *code = (ArmCode){(const uint8_t *)start, start, segment->p_filesz};
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X && pc - start < code->size)
            return true;
    }
    return false;
}

/* libc's clone calls a thread's function with `blx ip`, and then makes the system call exit. */
static bool ends_thread(const ArmCode *code, Addr pc)
{
    if (pc & 1)
        return arm_read(code, pc - 3, 4) == 0xf04f47e0 && arm_read(code, pc + 1, 4) == 0xdf000701;
    return arm_read(code, pc - 4, 4) == 0xe12fff3c && arm_read(code, pc, 4) == 0xe3a07001;
}

/* By system calls, since the recorder may be watching libc's mmap. */
static bool find_frame(const ArmCode *code, Addr pc, bool is_interrupted, ArmFrame *frame)
{
    int programs_errno = errno;
    long search = syscall(SYS_mmap2, NULL, arm_search_bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool is_found =
        search != -1 && arm_find_frame((ArmSearch *)search, code, pc, is_interrupted, frame);

    if (search != -1)
        syscall(SYS_munmap, search, arm_search_bytes);
    errno = programs_errno;
    return is_found;
}

Rule object_rule(Addr pc, bool is_interrupted)
{
    ArmCode code;
    ArmFrame frame;

    if (!find_code(is_interrupted ? pc : pc - 2, &code))
        return rule_of_kind(RULE_UNKNOWN);
    if (ends_thread(&code, pc))
        return rule_of_kind(RULE_FIRST);
    if (!find_frame(&code, pc, is_interrupted, &frame))
        return rule_of_kind(RULE_UNKNOWN);

    FrameRuleKind kind = frame.base == ARM_SP   ? RULE_BY_SP
                         : frame.base == ARM_R7 ? RULE_BY_FP
                                                : RULE_BY_FP_2;

    return rule_make(kind, frame.size, frame.return_at, (long[]){frame.r7_at, frame.r11_at});
}

#endif
