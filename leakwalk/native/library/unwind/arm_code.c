#include "native/library/unwind/arm_code.h"

typedef ArmInstruction Instruction;

static uint32_t bits(uint32_t word, unsigned high, unsigned low)
{
    return word >> low & ((2U << (high - low)) - 1);
}

static bool bit(uint32_t word, unsigned which)
{
    return word >> which & 1;
}

static uint32_t with_sign(uint32_t value, unsigned width)
{
    return (value ^ 1U << (width - 1)) - (1U << (width - 1));
}

static uint32_t up_or_down(bool is_up, uint32_t distance)
{
    return is_up ? distance : -distance;
}

static uint32_t rotate_right(uint32_t value, unsigned by)
{
    return value >> by | value << (-by & 31);
}

static bool thumb_starts_wide(uint32_t halfword)
{
    return halfword >= 0xe800;
}

static Instruction make(ArmOperation operation, uint32_t number)
{
    return (Instruction){.operation = operation, .condition = ARM_ALWAYS, .number = number};
}

static Instruction other(void)
{
    return make(ARM_OTHER, 0);
}

static Instruction only_if(unsigned condition, Instruction instruction)
{
    instruction.condition = condition;
    return instruction;
}

static Instruction jump(unsigned from)
{
    return (Instruction){.operation = ARM_JUMP, .condition = ARM_ALWAYS, .from = from};
}

static Instruction compute(unsigned to)
{
    return (Instruction){.operation = ARM_COMPUTE, .condition = ARM_ALWAYS, .to = to};
}

static Instruction add(unsigned to, unsigned from, uint32_t number)
{
    if (to == ARM_PC)
        return jump(number ? ARM_PC : from);
    return (Instruction){ARM_ADD, .condition = ARM_ALWAYS, to, from, .number = number};
}

static Instruction transfer(bool is_load, unsigned base, unsigned registers, uint32_t offset,
                            uint32_t change)
{
    if (base != ARM_SP)
        return is_load && bit(registers, ARM_PC) ? jump(ARM_PC) : other();
    return (Instruction){is_load ? ARM_LOAD : ARM_STORE, .condition = ARM_ALWAYS,
                         .registers = registers, offset, change};
}

/* ARM and Thumb-2 share the encodings of the next two, once Thumb's halves are put in order. */

static Instruction transfer_many(uint32_t word)
{
    bool is_before = bit(word, 24), is_up = bit(word, 23);
    uint32_t size = 4 * __builtin_popcount(bits(word, 15, 0));
    uint32_t lowest = (is_up ? 0 : -size) + (is_before == is_up ? 4 : 0);

    return transfer(bit(word, 20), bits(word, 19, 16), bits(word, 15, 0), lowest,
                    bit(word, 21) ? up_or_down(is_up, size) : 0);
}

/* `here` is what the instruction reads as pc. */
static Instruction transfer_floats(uint32_t word, uint32_t here)
{
    uint32_t distance = up_or_down(bit(word, 23), 4 * bits(word, 7, 0));

    if (bits(word, 19, 16) == ARM_SP && bit(word, 21))
        return add(ARM_SP, ARM_SP, distance);
    return bits(word, 19, 16) == ARM_PC && bit(word, 24) ? make(ARM_LITERAL, here + distance)
                                                         : other();
}

static Instruction thumb_high_registers(uint32_t half)
{
    unsigned to = bit(half, 7) << 3 | bits(half, 2, 0), from = bits(half, 6, 3);

    switch (bits(half, 9, 8)) {
    case 0:
        return to == ARM_PC ? jump(ARM_PC) : compute(to);
    case 2:
        return add(to, from, 0);
    case 3:
        return bit(half, 7) ? make(ARM_CALL, 0) : jump(from);
    default:
        return other();
    }
}

static Instruction thumb_miscellany(uint32_t half, uint32_t pc)
{
    uint32_t size = 4 * __builtin_popcount(bits(half, 8, 0));

    if ((half & 0x0500) == 0x0100)
        return make(ARM_MAYBE_BRANCH, pc + 4 + (bit(half, 9) << 6 | bits(half, 7, 3) << 1));
    switch (bits(half, 11, 8)) {
    case 0x0:
        return add(ARM_SP, ARM_SP, up_or_down(!bit(half, 7), 4 * bits(half, 6, 0)));
    case 0x4 ... 0x5:
        return transfer(false, ARM_SP, bit(half, 8) << ARM_LR | bits(half, 7, 0), -size, -size);
    case 0xc ... 0xd:
        return transfer(true, ARM_SP, bit(half, 8) << ARM_PC | bits(half, 7, 0), 0, size);
    case 0xe:
        return make(ARM_STOP, 0);
    case 0xf:
        return bits(half, 3, 0) ? make(ARM_IT, bits(half, 7, 0)) : other();
    default:
        return other();
    }
}

static Instruction thumb_narrow(uint32_t half, uint32_t pc)
{
    unsigned high = bits(half, 10, 8), byte = bits(half, 7, 0);

    switch (half) {
    case 0x1c00 ... 0x1fff:
        return add(bits(half, 2, 0), bits(half, 5, 3), up_or_down(!bit(half, 9), bits(half, 8, 6)));
    case 0x2800 ... 0x2fff:
        return make(ARM_COMPARE, byte);
    case 0x3000 ... 0x3fff:
        return add(high, high, up_or_down(!bit(half, 11), byte));
    case 0x4400 ... 0x47ff:
        return thumb_high_registers(half);
    case 0x4800 ... 0x4fff:
    case 0xa000 ... 0xa7ff:
        return make(ARM_LITERAL, (pc & ~3U) + 4 + 4 * byte);
    case 0x9800 ... 0x9fff:
        return transfer(true, ARM_SP, 1U << high, 4 * byte, 0);
    case 0xa800 ... 0xafff:
        return add(high, ARM_SP, 4 * byte);
    case 0xb000 ... 0xbfff:
        return thumb_miscellany(half, pc);
    case 0xd000 ... 0xddff:
        return only_if(bits(half, 11, 8), make(ARM_BRANCH, pc + 4 + with_sign(byte << 1, 9)));
    case 0xde00 ... 0xdeff:
        return make(ARM_STOP, 0);
    case 0xe000 ... 0xe7ff:
        return make(ARM_BRANCH, pc + 4 + with_sign(bits(half, 10, 0) << 1, 12));
    default:
        return other();
    }
}

static Instruction thumb_branch(uint32_t word, uint32_t pc)
{
    uint32_t sign = bit(word, 26), j1 = bit(word, 13), j2 = bit(word, 11);
    uint32_t low = bits(word, 10, 0) << 1;

    if (bit(word, 14) || bit(word, 12)) {
        uint32_t high = sign << 12 | (j1 == sign) << 11 | (j2 == sign) << 10 | bits(word, 25, 16);

        return make(bit(word, 14) ? ARM_CALL : ARM_BRANCH,
                    (bit(word, 12) ? pc : pc & ~3U) + 4 + with_sign(high << 12 | low, 25));
    }
    if (bits(word, 25, 22) >= ARM_ALWAYS)
        return bits(word, 26, 20) == 0x7f ? make(ARM_STOP, 0) : other();

    uint32_t high = sign << 8 | j2 << 7 | j1 << 6 | bits(word, 21, 16);

    return only_if(bits(word, 25, 22), make(ARM_BRANCH, pc + 4 + with_sign(high << 12 | low, 21)));
}

static uint32_t thumb_expand(uint32_t twelve_bits)
{
    static const uint32_t copies[] = {1, 0x00010001, 0x01000100, 0x01010101};

    if (twelve_bits >> 8 < COUNT_OF(copies))
        return bits(twelve_bits, 7, 0) * copies[twelve_bits >> 8];
    return rotate_right(0x80 | bits(twelve_bits, 6, 0), twelve_bits >> 7);
}

static Instruction thumb_with_constant(uint32_t word, uint32_t here)
{
    uint32_t number = bit(word, 26) << 11 | bits(word, 14, 12) << 8 | bits(word, 7, 0);
    unsigned to = bits(word, 11, 8), from = bits(word, 19, 16), operation = bits(word, 25, 21);

    switch (operation) {
    case 0x08:
        return to == ARM_PC ? other() : add(to, from, thumb_expand(number));
    case 0x0d:
        return to == ARM_PC ? make(ARM_COMPARE, thumb_expand(number))
                            : add(to, from, -thumb_expand(number));
    case 0x10:
    case 0x15:
        number = up_or_down(operation == 0x10, number);
        return from == ARM_PC ? make(ARM_LITERAL, here + number) : add(to, from, number);
    default:
        return to == ARM_PC ? other() : compute(to);
    }
}

static Instruction thumb_transfer_two(uint32_t word, uint32_t here)
{
    uint32_t distance = up_or_down(bit(word, 23), 4 * bits(word, 7, 0));

    if ((word & 0xffffffe0) == 0xe8dff000)
        return make(ARM_TABLE, 1 + bit(word, 4));
    if ((word & 0xfff0ffe0) == 0xe8d0f000)
        return jump(ARM_PC);
    if (!bit(word, 24) && !bit(word, 21))
        return other();
    if (bits(word, 19, 16) == ARM_PC)
        return make(ARM_LITERAL, here + distance);
    return transfer(bit(word, 20), bits(word, 19, 16),
                    1U << bits(word, 15, 12) | 1U << bits(word, 11, 8),
                    bit(word, 24) ? distance : 0, bit(word, 21) ? distance : 0);
}

static Instruction thumb_transfer_word(uint32_t word, uint32_t here)
{
    unsigned base = bits(word, 19, 16), registers = 1U << bits(word, 15, 12);
    uint32_t distance = up_or_down(bit(word, 9), bits(word, 7, 0));
    bool is_load = bit(word, 20);

    if (base == ARM_PC && !bit(registers, ARM_PC))
        return make(ARM_LITERAL, here + up_or_down(bit(word, 23), bits(word, 11, 0)));
    if (bit(word, 23))
        return transfer(is_load, base, registers, bits(word, 11, 0), 0);
    if (!bit(word, 11)) /* The offset is in a register. */
        return transfer(is_load, ARM_PC, registers, 0, 0);
    return transfer(is_load, base, registers, bit(word, 10) ? distance : 0,
                    bit(word, 8) ? distance : 0);
}

static Instruction thumb_wide(uint32_t word, uint32_t pc)
{
    uint32_t here = (pc & ~3U) + 4;
    unsigned to = bits(word, 11, 8);

    switch (word >> 25) {
    case 0xe8 >> 1:
        return bit(word, 22) ? thumb_transfer_two(word, here) : transfer_many(word);
    case 0xea >> 1:
        if ((word & 0xffeff0f0) == 0xea4f0000)
            return add(to, bits(word, 3, 0), 0);
        return to == ARM_PC ? other() : compute(to);
    case 0xec >> 1:
        return transfer_floats(word, here);
    case 0xf0 >> 1 ... 0xf6 >> 1:
        return bit(word, 15) ? thumb_branch(word, pc) : thumb_with_constant(word, here);
    case 0xf8 >> 1:
        return (word & 0x01600000) == 0x00400000 ? thumb_transfer_word(word, here) : other();
    default:
        return other();
    }
}

static Instruction arm_with_constant(uint32_t word, uint32_t here)
{
    enum { SUB = 2, ADD = 4, TST = 8, CMP = 10, CMN = 11 };
    uint32_t number = rotate_right(bits(word, 7, 0), 2 * bits(word, 11, 8));
    unsigned to = bits(word, 15, 12), from = bits(word, 19, 16), operation = bits(word, 24, 21);

    if (operation == ADD || operation == SUB) {
        number = up_or_down(operation == ADD, number);
        return from == ARM_PC && to != ARM_PC ? make(ARM_LITERAL, here + number)
                                              : add(to, from, number);
    }
    if (operation >= TST && operation <= CMN)
        return operation == CMP && bit(word, 20) ? make(ARM_COMPARE, number) : other();
    return to == ARM_PC ? jump(ARM_PC) : compute(to);
}

static Instruction arm_transfer_two(uint32_t word, uint32_t here)
{
    uint32_t distance = up_or_down(bit(word, 23), bits(word, 11, 8) << 4 | bits(word, 3, 0));
    bool is_before = bit(word, 24);

    if (bits(word, 19, 16) == ARM_PC)
        return make(ARM_LITERAL, here + distance);
    return transfer(!bit(word, 5), bits(word, 19, 16), 3U << bits(word, 15, 12),
                    is_before ? distance : 0, !is_before || bit(word, 21) ? distance : 0);
}

static Instruction arm_with_registers(uint32_t word, uint32_t here)
{
    unsigned to = bits(word, 15, 12), from = bits(word, 3, 0);

    if ((word & 0x0fffffd0) == 0x012fff10)
        return bit(word, 5) ? make(ARM_CALL, 0) : jump(from);
    if ((word & 0x0ffffff0) == 0x008ff100) /* add pc, pc, rN, lsl #2 */
        return make(ARM_TABLE, 4);
    if ((word & 0x0fef0ff0) == 0x01a00000)
        return add(to, from, 0);
    if ((word & 0x005000d0) == 0x004000d0)
        return arm_transfer_two(word, here);
    if ((word & 0x90) == 0x90 || bits(word, 24, 23) == 2) /* Products, halfwords and tests. */
        return other();
    return to == ARM_PC ? jump(ARM_PC) : compute(to);
}

static Instruction arm_transfer_word(uint32_t word, uint32_t here)
{
    uint32_t distance = up_or_down(bit(word, 23), bits(word, 11, 0));
    unsigned base = bits(word, 19, 16), registers = 1U << bits(word, 15, 12);
    bool is_before = bit(word, 24);

    if (base == ARM_PC && !bit(registers, ARM_PC))
        return make(ARM_LITERAL, here + distance);
    return transfer(bit(word, 20), base, bit(word, 22) ? 0 : registers, is_before ? distance : 0,
                    !is_before || bit(word, 21) ? distance : 0);
}

static Instruction arm_unconditioned(uint32_t word, uint32_t here)
{
    switch (bits(word, 27, 25)) {
    case 0:
        return arm_with_registers(word, here);
    case 1:
        return arm_with_constant(word, here);
    case 2:
        return arm_transfer_word(word, here);
    case 3:
        if ((word & 0x01f000f0) == 0x01f000f0)
            return make(ARM_STOP, 0);
        return (word & 0x0050f010) == 0x0010f000 ? jump(ARM_PC) : other();
    case 4:
        return transfer_many(word);
    case 5:
        return make(bit(word, 24) ? ARM_CALL : ARM_BRANCH,
                    here + with_sign(bits(word, 23, 0) << 2, 26));
    case 6:
        return transfer_floats(word, here);
    default:
        return other();
    }
}

static Instruction with_size(unsigned size, Instruction instruction)
{
    instruction.size = size;
    return instruction;
}

ArmInstruction arm_decode(const ArmCode *code, uint32_t pc)
{
    uint32_t first = arm_read(code, pc & ~1U, pc & 1 ? 2 : 4);

    if (first == UINT32_MAX)
        return with_size(4, make(ARM_STOP, 0));
    if (pc & 1 && !thumb_starts_wide(first))
        return with_size(2, thumb_narrow(first, pc));
    if (pc & 1)
        return with_size(4, thumb_wide(first << 16 | arm_read(code, pc + 1, 2), pc));
    if (first >> 28 > ARM_ALWAYS)
        return with_size(4, first >> 25 == 0x7d ? make(ARM_CALL, 0) : other());
    return with_size(4, only_if(first >> 28, arm_unconditioned(first, pc + 8)));
}

/* The halves before it that look like first ones pair off, unless it is a second. Those from 0xff00
 * are more often the end of a negative literal. */
bool arm_starts_instruction(const ArmCode *code, uint32_t pc)
{
    for (uint32_t back = 2; pc & 1; back += 2) {
        uint32_t half = arm_read(code, pc - 1 - back, 2);

        if (!thumb_starts_wide(half) || half >= 0xff00)
            return back % 4 == 2;
    }
    return true;
}

static bool is_literal(const ArmCode *code, uint32_t pc, unsigned depth);

/* A literal can itself look like a load of another word. */
static bool uses_word(const ArmCode *code, uint32_t pc, uint32_t word, unsigned depth)
{
    Instruction user = arm_decode(code, pc);

    return user.operation == ARM_LITERAL && (uint32_t)user.number == word &&
           arm_starts_instruction(code, pc) && !(depth && is_literal(code, pc, depth - 1));
}

/* Most of a search's time is spent here, so only likely instructions are decoded. */
static bool is_literal(const ArmCode *code, uint32_t pc, unsigned depth)
{
    enum { NARROW_REACH = 256, WIDE_REACH = 1026 }; /* In words. */
    uint32_t word = pc & ~3U, index = (word - code->start) / 4;
    uint32_t end = MIN(index + WIDE_REACH, code->size / 4);

    for (uint32_t i = index - MIN(index, WIDE_REACH); i < end; i++) {
        uint32_t both, at = code->start + 4 * i, narrow_distance = index - i - 1;
        bool is_near = narrow_distance < NARROW_REACH;

        __builtin_memcpy(&both, code->bytes + 4 * i, 4);
        if (bits(both, 19, 16) == ARM_PC && uses_word(code, pc & 1 ? at + 3 : at, word, depth))
            return true;
        if (pc & 1 &&
            (bits(both, 3, 0) == ARM_PC || (is_near && bits(both, 7, 0) == narrow_distance)) &&
            uses_word(code, at + 1, word, depth))
            return true;
        if (pc & 1 && is_near && bits(both, 23, 16) == narrow_distance &&
            uses_word(code, at + 3, word, depth))
            return true;
    }
    return false;
}

/* With less depth, a word that is mistaken for a load would hide a true literal instead. */
bool arm_is_literal(const ArmCode *code, uint32_t pc)
{
    return is_literal(code, pc, 2);
}

bool arm_has_callee_between(const ArmCode *code, uint32_t low, uint32_t high)
{
    enum { REACH = 64 * 1024 };
    uint32_t from = low - code->start, end = MIN(high - code->start + REACH, code->size);
    bool is_thumb = low & 1;

    for (uint32_t at = from - MIN(from & ~1U, REACH); at + 3 < end; at += is_thumb ? 2 : 4) {
        uint32_t pc = code->start + at, half = code->bytes[at] << 8 | code->bytes[at - is_thumb];
        /* The first half of Thumb's bl gives its target to within a page. */
        uint32_t page = pc + 4 + with_sign(bits(half, 10, 0) << 12, 23);

        if (is_thumb ? half >> 11 != 0x1e || page + 4096 - low > high + 4096 - low
                     : code->bytes[at + 3] != 0xeb)
            continue;

        Instruction call = arm_decode(code, pc);

        if (call.operation == ARM_CALL && (uint32_t)call.number - low - 1 < high - low - 1 &&
            arm_starts_instruction(code, pc))
            return true;
    }
    return false;
}

bool arm_ends_in_call(uint32_t last, uint32_t return_address)
{
    ArmCode code = {(const uint8_t *)&last, 0, sizeof last};
    Instruction wide = arm_decode(&code, return_address & 1);

    if (return_address & 1 && arm_decode(&code, 3).operation == ARM_CALL &&
        !thumb_starts_wide(last >> 16))
        return true;
    return return_address % 4 != 2 && wide.operation == ARM_CALL && wide.size == 4;
}
