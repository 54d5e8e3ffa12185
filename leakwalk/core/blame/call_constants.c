#include "core/blame/call_constants.h"

#include <elf.h>

#include "core/base/platform.h"

/* Each gives the constant that an instruction at `code` would pass, or 0. There are at least four
 * bytes. */

/* mov $N, %edi, %esi, %edx or %ecx */
static uint32_t on_amd64(const uint8_t *code, uint32_t word)
{
    return *code == 0xbf || *code == 0xbe || *code == 0xba || *code == 0xb9 ? word >> 8 : 0;
}

/* push $N; movl $N, (%esp); and for a static function, mov $N, %eax, %ecx or %edx */
static uint32_t on_x86(const uint8_t *code, uint32_t word)
{
    if (*code == 0x6a)
        return code[1];
    return *code == 0x68 || *code == 0x24 || (*code >= 0xb8 && *code <= 0xba) ? word >> 8 : 0;
}

/* movz to one of x0 to x7 */
static uint32_t on_arm64(uint32_t word)
{
    return (word & 0x7fe00018) == 0x52800000 ? word >> 5 & 0xffff : 0;
}

/* mov or movw to one of r0 to r3 */
static uint32_t on_arm(uint32_t word)
{
    unsigned turn = word >> 7 & 30;

    if ((word & 0xffffc000) == 0xe3a00000)
        return (word & 0xff) >> turn | (word & 0xff) << (-turn & 31);
    return (word & 0xfff0c000) == 0xe3000000 ? (word >> 4 & 0xf000) | (word & 0xfff) : 0;
}

/* movs, mov.w or movw to one of r0 to r3. The first half of an instruction is the low one. */
static uint32_t on_thumb(uint32_t word)
{
    uint32_t bits = (word >> 16 & 0xff) | (word >> 20 & 0x700) | (word << 1 & 0x800);

    if ((word & 0xfc00) == 0x2000)
        return word & 0xff;
    if ((word & 0x8c00fbf0) == 0xf240)
        return (word & 0xf) << 12 | bits;
    if ((word & 0x8c00fbff) == 0xf04f)
        return bits < 0x400 ? (bits < 0x100) * bits : (0x80 | (bits & 0x7f)) << (32 - (bits >> 7));
    return 0;
}

static uint32_t constant_at(const uint8_t *code, unsigned to_end, unsigned machine)
{
    uint32_t word;

    memcpy(&word, code, sizeof word);
    switch (machine) {
    case EM_X86_64:
        return on_amd64(code, word);
    case EM_386:
        return on_x86(code, word);
    case EM_AARCH64:
        return to_end % 4 ? 0 : on_arm64(word);
    case EM_ARM:
        return to_end % 2 ? 0 : (to_end % 4 ? 0 : on_arm(word)) ?: on_thumb(word);
    default:
        return 0;
    }
}

CallConstants call_constants_in(const uint8_t code[CALL_CODE_BYTES], unsigned machine)
{
    CallConstants found = {0};
    unsigned count = 0;

    for (unsigned to_end = 4; to_end <= CALL_CODE_BYTES && count < MOST_CALL_CONSTANTS; to_end++) {
        found.all[count] = constant_at(code + CALL_CODE_BYTES - to_end, to_end, machine);
        count += found.all[count] != 0;
    }
    return found;
}
