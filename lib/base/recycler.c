#include "base/recycler.h"

void recycler_drain(Recycler *recycler)
{
    for (size_t i = 0; i < RECYCLER_SIZES; i++) {
        while (recycler->kept[i]) {
            void **block = recycler->kept[i];
            recycler->kept[i] = *block;
            memory_free(block);
        }
    }
    recycler->kept_bytes = 0;
}
