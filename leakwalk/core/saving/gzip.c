#include "core/saving/gzip.h"

enum { END_OF_BLOCK = 256, FIRST_LENGTH = 257, LITERALS_AND_LENGTHS = 286, DISTANCES = 30 };
enum { LEAST_LENGTH = 3, MOST_LENGTH = 258, MOST_DISTANCE = 1 << 15, MOST_CODE_BITS = 15 };
enum { HASHED_BYTES = 4, HASH_BITS = 14, TRIES = 4 };

/* A byte, if it has no distance, or else the length of a match. */
typedef struct {
    uint16_t value, distance;
} Token;

/* A symbol, and the plain bits that follow its code. */
typedef struct {
    unsigned number, extra_bits, extra;
} Symbol;

typedef struct {
    unsigned counts[LITERALS_AND_LENGTHS];
    uint16_t bits[LITERALS_AND_LENGTHS]; /* In the order in which they are sent. */
    uint8_t lengths[LITERALS_AND_LENGTHS];
} Code;

struct Gzip {
    Output *out;
    uint32_t checksum, size;
    uint32_t checksum_steps[256];

    /* Places in the block, plus one: the latest with each hash, and the one before each place. */
    uint16_t latest[1 << HASH_BITS], earlier[GZIP_BLOCK_BYTES];
    Token tokens[GZIP_BLOCK_BYTES];
    Code literals, distances;

    ULong pending;
    unsigned pending_bits, used;
    uint8_t packed[1 << 15];
};

static void flush(Gzip *gzip)
{
    gzip->out->write(gzip->out, (const char *)gzip->packed, gzip->used);
    gzip->used = 0;
}

/* Up to 32, the lowest first. */
static inline void put_bits(Gzip *gzip, uint32_t bits, unsigned count)
{
    gzip->pending |= (ULong)bits << gzip->pending_bits;
    for (gzip->pending_bits += count; gzip->pending_bits >= 8; gzip->pending_bits -= 8) {
        if (gzip->used == sizeof gzip->packed)
            flush(gzip);
        gzip->packed[gzip->used++] = (uint8_t)gzip->pending;
        gzip->pending >>= 8;
    }
}

static inline void put_symbol(Gzip *gzip, const Code *code, Symbol symbol)
{
    unsigned length = code->lengths[symbol.number];

    put_bits(gzip, code->bits[symbol.number] | symbol.extra << length, length + symbol.extra_bits);
}

/* Lengths and distances are both sent as floating-point numbers: the symbol holds the exponent and
 * `kept_bits` of the fraction. */
static inline Symbol symbol_of(unsigned value, unsigned kept_bits, unsigned first)
{
    unsigned top_bit = 31 - __builtin_clz(value | 1);
    unsigned extra_bits = top_bit > kept_bits ? top_bit - kept_bits : 0;

    return (Symbol){first + (extra_bits << kept_bits) + (value >> extra_bits), extra_bits,
                    value & ((1U << extra_bits) - 1)};
}

static inline Symbol first_symbol(Token token)
{
    if (!token.distance)
        return (Symbol){.number = token.value};
    return token.value == MOST_LENGTH ? (Symbol){.number = LITERALS_AND_LENGTHS - 1}
                                      : symbol_of(token.value - LEAST_LENGTH, 2, FIRST_LENGTH);
}

static inline Symbol distance_symbol(Token token)
{
    return symbol_of(token.distance - 1, 1, 0);
}

static inline uint32_t word_at(const uint8_t *bytes)
{
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline void remember(Gzip *gzip, const uint8_t *bytes, unsigned place)
{
    uint16_t *latest = &gzip->latest[word_at(bytes + place) * 0x9e3779b1U >> (32 - HASH_BITS)];

    gzip->earlier[place] = *latest;
    *latest = place + 1;
}

/* The longest match among the latest places with the same hash, or else the byte. */
static inline Token token_at(const Gzip *gzip, const uint8_t *bytes, unsigned place, unsigned most)
{
    Token token = {bytes[place], 0};
    unsigned longest = HASHED_BYTES - 1;
    unsigned from = place;

    for (unsigned tries = 0; tries < TRIES && longest < most && gzip->earlier[from]; tries++) {
        unsigned length = 0;

        from = gzip->earlier[from] - 1;
        if (place - from > MOST_DISTANCE)
            break;
        if (bytes[from + longest] != bytes[place + longest])
            continue;
        while (length < most && bytes[from + length] == bytes[place + length])
            length++;
        if (length > longest) {
            token = (Token){length, place - from};
            longest = length;
        }
    }
    return token;
}

/* Counts their symbols too, and gives how many tokens there are. */
static unsigned find_tokens(Gzip *gzip, const uint8_t *bytes, unsigned count)
{
    unsigned tokens = 0;
    unsigned remembered = 0;

    memset(gzip->latest, 0, sizeof gzip->latest);
    for (unsigned place = 0; place < count;) {
        Token token = {bytes[place], 0};

        if (count - place >= HASHED_BYTES) {
            while (remembered <= place)
                remember(gzip, bytes, remembered++);
            token = token_at(gzip, bytes, place, MIN(count - place, MOST_LENGTH));
        }
        gzip->literals.counts[first_symbol(token).number]++;
        if (token.distance)
            gzip->distances.counts[distance_symbol(token).number]++;
        gzip->tokens[tokens++] = token;
        place += token.distance ? token.value : 1;
    }
    return tokens;
}

/* Huffman's method, with each count divided by 2^shift. Gives the longest length. Leaves wait in
 * order of weight, and joined nodes are made in that order, so the lightest heads one of the two.
 */
static unsigned find_lengths(Code *code, unsigned shift)
{
    struct {
        unsigned weight;
        uint16_t symbol, parent, depth;
    } nodes[2 * LITERALS_AND_LENGTHS];
    unsigned leaves = 0;
    unsigned longest = 0;

    for (unsigned symbol = 0; symbol < LITERALS_AND_LENGTHS; symbol++) {
        /* A code needs two symbols. */
        if (!code->counts[symbol] && symbol >= 2)
            continue;
        unsigned weight = MAX(code->counts[symbol] >> shift, 1);
        unsigned at = leaves++;
        for (; at && nodes[at - 1].weight > weight; at--)
            nodes[at] = nodes[at - 1];
        nodes[at].weight = weight;
        nodes[at].symbol = symbol;
    }

    unsigned root = 2 * leaves - 2;
    for (unsigned leaf = 0, joined = leaves, made = leaves; made <= root; made++) {
        nodes[made].weight = 0;
        for (unsigned side = 0; side < 2; side++) {
            bool takes_leaf =
                leaf < leaves && (joined == made || nodes[leaf].weight <= nodes[joined].weight);
            unsigned child = takes_leaf ? leaf++ : joined++;

            nodes[child].parent = made;
            nodes[made].weight += nodes[child].weight;
        }
    }
    nodes[root].depth = 0;
    for (unsigned node = root; node-- > 0;) {
        nodes[node].depth = nodes[nodes[node].parent].depth + 1;
        if (node < leaves)
            code->lengths[nodes[node].symbol] = nodes[node].depth;
        longest = MAX(longest, nodes[node].depth);
    }
    return longest;
}

static unsigned reversed(unsigned bits, unsigned count)
{
    unsigned result = 0;

    for (; count > 0; count--, bits >>= 1)
        result = result << 1 | (bits & 1);
    return result;
}

/* Makes the code from its counts, and sends the length of each symbol, in four bits. */
static void put_code(Gzip *gzip, Code *code, unsigned symbols)
{
    for (unsigned shift = 0; find_lengths(code, shift) > MOST_CODE_BITS;)
        shift++;
    for (unsigned length = 1, next = 0; length <= MOST_CODE_BITS; length++, next <<= 1) {
        for (unsigned symbol = 0; symbol < symbols; symbol++) {
            if (code->lengths[symbol] == length)
                code->bits[symbol] = reversed(next++, length);
        }
    }
    for (unsigned symbol = 0; symbol < symbols; symbol++)
        put_bits(gzip, reversed(code->lengths[symbol], 4), 4);
}

static void put_block(Gzip *gzip, const uint8_t *bytes, unsigned count)
{
    enum { NOT_LAST_WITH_OWN_CODES = 4, LENGTH_SYMBOLS = 19, REPEAT_SYMBOLS = 3 };

    gzip->literals = gzip->distances = (Code){0};
    gzip->literals.counts[END_OF_BLOCK] = 1;
    unsigned tokens = find_tokens(gzip, bytes, count);

    put_bits(gzip, NOT_LAST_WITH_OWN_CODES, 3);
    put_bits(gzip, LITERALS_AND_LENGTHS - FIRST_LENGTH, 5);
    put_bits(gzip, DISTANCES - 1, 5);
    put_bits(gzip, LENGTH_SYMBOLS - 4, 4);
    /* The code for the codes' lengths. Its repeats, which come first, would save under 1%. */
    for (unsigned i = 0; i < LENGTH_SYMBOLS; i++)
        put_bits(gzip, i < REPEAT_SYMBOLS ? 0 : 4, 3);
    put_code(gzip, &gzip->literals, LITERALS_AND_LENGTHS);
    put_code(gzip, &gzip->distances, DISTANCES);

    for (const Token *token = gzip->tokens; token < gzip->tokens + tokens; token++) {
        put_symbol(gzip, &gzip->literals, first_symbol(*token));
        if (token->distance)
            put_symbol(gzip, &gzip->distances, distance_symbol(*token));
    }
    put_symbol(gzip, &gzip->literals, (Symbol){.number = END_OF_BLOCK});
}

Gzip *gzip_start(Output *out)
{
    static const uint8_t heading[] = {0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3};
    Gzip *gzip = NEW(Gzip);

    gzip->out = out;
    for (uint32_t byte = 0; byte < COUNT_OF(gzip->checksum_steps); byte++) {
        uint32_t step = byte;

        for (unsigned bit = 0; bit < 8; bit++)
            step = step >> 1 ^ (step & 1 ? 0xedb88320 : 0);
        gzip->checksum_steps[byte] = step;
    }
    memcpy(gzip->packed, heading, sizeof heading);
    gzip->used = sizeof heading;
    return gzip;
}

void gzip_add(Gzip *gzip, const char *bytes, size_t count)
{
    uint32_t checksum = ~gzip->checksum;

    for (size_t i = 0; i < count; i++)
        checksum = checksum >> 8 ^ gzip->checksum_steps[(uint8_t)(checksum ^ (uint8_t)bytes[i])];
    gzip->checksum = ~checksum;
    gzip->size += count;
    for (size_t done = 0; done < count; done += GZIP_BLOCK_BYTES)
        put_block(gzip, (const uint8_t *)bytes + done, MIN(count - done, GZIP_BLOCK_BYTES));
}

void gzip_finish(Gzip *gzip)
{
    enum { LAST_WITH_FIXED_CODES = 3, FIXED_END_BITS = 7 };

    put_bits(gzip, LAST_WITH_FIXED_CODES, 3 + FIXED_END_BITS);
    put_bits(gzip, 0, -gzip->pending_bits % 8);
    put_bits(gzip, gzip->checksum, 32);
    put_bits(gzip, gzip->size, 32);
    flush(gzip);
    platform_release(gzip);
}
