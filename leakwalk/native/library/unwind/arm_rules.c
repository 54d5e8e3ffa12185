/* Rules on ARM, from the code of the loaded objects. */
#include "native/library/unwind/object_rules.h"

#ifdef __arm__

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "native/library/unwind/arm_frames.h"
#include "native/library/unwind/side_stack.h"

static bool find_code(const LoadedObject *object, Addr pc, ArmCode *code)
{
    const Elf32_Phdr *segment = loaded_segment_at(object, pc);

    if (!segment || !(segment->p_flags & PF_X))
        return false;

    Addr start = object->bias + segment->p_vaddr;

    *code = (ArmCode){(const uint8_t *)start, start, segment->p_filesz};
    return pc - start < code->size;
}

/* libc's clone calls a thread's function with `blx ip`, and then makes the system call exit. */
static bool ends_thread(const ArmCode *code, Addr pc)
{
    if (pc & 1)
        return arm_read(code, pc - 3, 4) == 0xf04f47e0 && arm_read(code, pc + 1, 4) == 0xdf000701;
    return arm_read(code, pc - 4, 4) == 0xe12fff3c && arm_read(code, pc, 4) == 0xe3a07001;
}

typedef struct {
    ArmSearch *search;
    ArmCode code;
    Addr pc;
    bool is_interrupted, is_found;
    ArmFrame frame;
} Query;

static void answer(void *argument)
{
    Query *query = argument;

    query->is_found = arm_find_frame(query->search, &query->code, query->pc, query->is_interrupted,
                                     &query->frame);
}

/* A search takes a kilobyte of stack. Its memory comes by system call, since the recorder may be
 * watching libc's mmap. */
static bool find_frame(RuleScratch *scratch, Query *query)
{
    int programs_errno = errno;

    query->search = (ArmSearch *)syscall(SYS_mmap2, NULL, arm_search_bytes, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (query->search != MAP_FAILED) {
        side_stack_run(scratch + 1, answer, query);
        syscall(SYS_munmap, query->search, arm_search_bytes);
    }
    errno = programs_errno;
    return query->is_found;
}

Rule object_rule(RuleScratch *scratch, const LoadedObject *object, Addr pc, bool is_interrupted)
{
    Query query = {.pc = pc, .is_interrupted = is_interrupted};
    const ArmFrame *frame = &query.frame;

    if (!find_code(object, is_interrupted ? pc : pc - 2, &query.code))
        return rule_of_kind(RULE_UNKNOWN);
    if (ends_thread(&query.code, pc))
        return rule_of_kind(RULE_FIRST);
    if (!find_frame(scratch, &query))
        return rule_of_kind(RULE_UNKNOWN);

    FrameRuleKind kind = frame->base == ARM_SP   ? RULE_BY_SP
                         : frame->base == ARM_R7 ? RULE_BY_FP
                                                 : RULE_BY_FP_2;

    return rule_make(kind, frame->size, frame->return_at, (long[]){frame->r7_at, frame->r11_at});
}

#endif
