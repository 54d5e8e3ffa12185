#include "native/library/unwind/arm_frames.h"
#include "native/library/unwind/rule_cache.h"
#include "support/cases.h"

enum { START = 0x10000, NOP = 0xbf00 };

/* Thumb's encodings, from ARM's manual. */
#define BL 0xf000, 0xf800 /* To the next instruction. */
#define PUSH(low) (0xb400 | (low))
#define PUSH_LR(low) (0xb500 | (low))
#define POP_PC(low) (0xbd00 | (low))
#define SUB_SP(bytes) (0xb080 | (bytes) / 4)
#define ADD_SP(bytes) (0xb000 | (bytes) / 4)
#define LDR_R0_PC(bytes) (0x4800 | (bytes) / 4)
#define BX(register) (0x4700 | (register) << 3)
#define IT_EQ 0xbf08

/* The frame after the last `bl`, as "base+size return r7", or "unsure". */
#define FRAME(...) frame_text((uint16_t[]){__VA_ARGS__}, sizeof((uint16_t[]){__VA_ARGS__}))

static const char *frame_text(const uint16_t *halves, size_t size)
{
    g_autofree ArmSearch *search = g_malloc(arm_search_bytes);
    ArmCode code = {(const uint8_t *)halves, START, size};
    static char text[50];
    unsigned call = size / 2 - 1;
    ArmFrame frame;

    while (halves[call] != 0xf000)
        call--;
    if (!arm_find_frame(search, &code, START + 2 * call + 5, false, &frame))
        return "unsure";
    g_snprintf(text, sizeof text, "r%u+%d %d %d", frame.base, frame.size, frame.return_at,
               frame.r7_at);
    return text;
}

TEST(an_arm_frame_is_read_from_the_return)
{
    EXPECT_TEXT(FRAME(BL, ADD_SP(16), POP_PC(0x90)), "r13+28 4 8");
    /* adds r7, #8; mov sp, r7 */
    EXPECT_TEXT(FRAME(BL, 0x3708, 0x46bd, POP_PC(0x80)), "r7+16 4 8");
    /* pop {r4, lr}, and then the arguments that a variadic function stored. */
    EXPECT_TEXT(FRAME(BL, 0xe8bd, 0x4010, ADD_SP(12), BX(14)), "r13+20 16 0");
}

TEST(a_conditional_epilogue_runs_whole_or_not_at_all)
{
    EXPECT_TEXT(FRAME(BL, IT_EQ, ADD_SP(8), NOP, IT_EQ, POP_PC(0x10), ADD_SP(8), POP_PC(0x10)),
                "r13+16 4 0");
    EXPECT_TEXT(FRAME(BL, IT_EQ, ADD_SP(8), NOP, IT_EQ, POP_PC(0x10), 0xe7fe), "r13+16 4 0");
}

TEST(what_follows_a_call_that_does_not_return_is_not_believed)
{
    /* Data that looks like a return. */
    EXPECT_TEXT(FRAME(PUSH_LR(0x10), LDR_R0_PC(4), BL, POP_PC(0xff), 0), "r13+8 4 0");
    EXPECT_TEXT(FRAME(PUSH_LR(0x10), SUB_SP(8), LDR_R0_PC(4), BL, NOP, POP_PC(0xff), 0),
                "r13+16 4 0");
    /* Another function. */
    EXPECT_TEXT(FRAME(PUSH(0x0e), PUSH_LR(0), BL, PUSH_LR(0x70), POP_PC(0x70)), "r13+16 16 0");
    EXPECT_TEXT(FRAME(BL, PUSH_LR(0x70), POP_PC(0x70)), "unsure");
    EXPECT_TEXT(FRAME(BL, ADD_SP(8), BX(14)), "unsure");
    /* A function that pushes nothing, and follows its caller. */
    EXPECT_TEXT(FRAME(PUSH_LR(0x10), BL, SUB_SP(8), BL), "unsure");
    /* The prologue before it is another function's. */
    EXPECT_TEXT(FRAME(PUSH_LR(0x10), POP_PC(0x10), BL), "unsure");
}

TEST(a_literal_that_looks_like_a_load_hides_no_code)
{
    /* The word after the return is a literal, whose bytes would load the next function's push. */
    EXPECT_TEXT(FRAME(LDR_R0_PC(0), BX(14), LDR_R0_PC(0), 0, PUSH_LR(0x10), BL), "r13+8 4 0");
}

TEST(any_bytes_give_a_possible_arm_frame_or_none)
{
    g_autofree ArmSearch *search = g_malloc(arm_search_bytes);
    unsigned found = 0;

    for (unsigned round = 0; round < 3000; round++) {
        unsigned size = 2 + 2 * random_below(200);
        g_autofree uint8_t *bytes = g_malloc(size);
        ArmCode code = {bytes, one_in(2) ? 0 : ROUND_DOWN(UINT32_MAX - size, 4), size};
        uint32_t pc = code.start + random_below(size);
        ArmFrame frame;

        for (unsigned i = 0; i < size; i++)
            bytes[i] = random_below(256);
        if (arm_find_frame(search, &code, pc & 1 ? pc : pc & ~3U, one_in(4), &frame)) {
            EXPECT(frame.base == ARM_SP || frame.base == ARM_R7 || frame.base == ARM_R11);
            EXPECT(frame.size >= 0 && frame.return_at >= 0);
            EXPECT(frame.base != ARM_SP || frame.return_at <= frame.size);
            found++;
        }
    }
    EXPECT(found > 0);
}

static Rule rule_of_site(unsigned site)
{
    return rule_make(RULE_BY_SP, site % 6000 * sizeof(Addr), sizeof(Addr),
                     (long[FRAME_POINTERS]){0});
}

/* There are more sites, and more rules, than it has room for. */
TEST(the_cache_gives_the_right_rule_or_none)
{
    static RuleCache cache;
    enum { SITES = 50000, FEW = 1000, APART = 37 };

    for (unsigned site = 1; site <= SITES; site++) {
        rule_cache_add(&cache, site * APART, rule_of_site(site));
        if (site <= FEW)
            EXPECT_EQUAL(rule_cache_find(&cache, site * APART).bits, rule_of_site(site).bits);
    }
    for (unsigned address = 0; address <= SITES * APART; address++) {
        Rule rule = rule_cache_find(&cache, address);

        EXPECT(rule.kind == RULE_NONE ||
               (address % APART == 0 && rule.bits == rule_of_site(address / APART).bits));
    }
    rule_cache_clear(&cache);
    for (unsigned site = 1; site <= SITES; site++)
        EXPECT_EQUAL(rule_cache_find(&cache, site * APART).kind, RULE_NONE);
}
