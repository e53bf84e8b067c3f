#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_text(uint64_t seed, Text text)
{
    return XXH3_64bits_withSeed(text.bytes, text.length, seed);
}
