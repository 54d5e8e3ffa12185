/* Decodes ARM and Thumb-2 instructions, as far as they bear on a function's frame or on where it
 * goes next. It is plain logic, which runs on any host. A `pc` has the Thumb bit. */
#pragma once

#include "core/base/types.h"

enum { ARM_R7 = 7, ARM_R11 = 11, ARM_SP = 13, ARM_LR = 14, ARM_PC = 15, ARM_REGISTERS = 16 };
enum { ARM_IF_LOWER_OR_SAME = 9, ARM_ALWAYS = 14 };

/* All the code that may be read. It starts at a multiple of 4. */
typedef struct {
    const uint8_t *bytes;
    uint32_t start, size;
} ArmCode;

typedef enum {
    ARM_OTHER,
    ARM_STOP,    /* A trap, or no instruction. */
    ARM_ADD,     /* `to` becomes `from` plus `number`. */
    ARM_COMPUTE, /* `to` becomes some other value. */
    ARM_LOAD,    /* `registers` come from sp plus `number`, and then `change` is added to sp. */
    ARM_STORE,   /* Likewise, they go there. */
    ARM_LITERAL, /* There is data at the address `number`. */
    ARM_COMPARE, /* A register, with `number`. */
    ARM_IT,      /* `number` holds the conditions of the next four. */
    ARM_CALL,    /* To the address `number`, or 0 if that is not known. */
    ARM_BRANCH,  /* To the address `number`. */
    ARM_MAYBE_BRANCH, /* Likewise, by a register's value. */
    ARM_JUMP,         /* To the address in `from`, or to a computed one if that is ARM_PC. */
    ARM_TABLE,        /* By the table that follows, whose entries have `number` bytes. */
} ArmOperation;

typedef struct {
    ArmOperation operation;
    uint8_t size, condition, to, from;
    uint16_t registers;
    int32_t number, change;
} ArmInstruction;

/* Of 1, 2 or 4 bytes. Gives all ones outside the code. */
static inline uint32_t arm_read(const ArmCode *code, uint32_t address, unsigned size)
{
    uint32_t offset = address - code->start, value = 0;

    if (offset >= code->size || code->size - offset < size)
        return UINT32_MAX;
    __builtin_memcpy(&value, code->bytes + offset, size);
    return value;
}

ArmInstruction arm_decode(const ArmCode *code, uint32_t pc);

/* In Thumb, the second half of a wide instruction can look like any other. */
bool arm_starts_instruction(const ArmCode *code, uint32_t pc);

/* Whether a call nearby goes to a place between the two, where a function must then start. */
bool arm_has_callee_between(const ArmCode *code, uint32_t low, uint32_t high);

/* Whether an instruction nearby uses the word at `pc` as data. */
bool arm_is_literal(const ArmCode *code, uint32_t pc);

/* `last` is the four bytes before the return address. */
bool arm_ends_in_call(uint32_t last, uint32_t return_address);
