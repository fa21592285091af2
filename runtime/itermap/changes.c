/* Changes are a sequence of blocks, each with a mask of the bytes that count. */
#include "itermap/changes.h"

enum { CHANGES_BLOCK = 64 }; /* with its head, a multiple of 16, so that logs may follow */

struct changes_block {
    uintptr_t address;
    uint64_t mask;
    char bytes[CHANGES_BLOCK];
};

PARCC_SHARED void parcc_changes_find(struct parcc_buffer *changes, struct parcc_range range,
                                     const char *twin, const char *copy)
{
    uintptr_t at, i, size = range.end - range.begin;
    for (at = 0; at < size; at += CHANGES_BLOCK) {
        uintptr_t length = PARCC_MIN(size - at, CHANGES_BLOCK);
        if (memcmp(twin + at, copy + at, length) != 0) {
            struct changes_block block = {range.begin + at, 0, {0}};
            for (i = length; i-- > 0;)
                block.mask = 2 * block.mask + (twin[at + i] != copy[at + i]);
            memcpy(block.bytes, copy + at, length);
            parcc_buffer_add(changes, &block, sizeof block);
        }
    }
}

PARCC_SHARED void parcc_changes_apply(const char *changes, const char *end)
{
    struct changes_block block;
    for (; changes < end; changes += sizeof block) {
        memcpy(&block, changes, sizeof block);
        for (; block.mask; block.mask &= block.mask - 1) {
            int i = __builtin_ctzl(block.mask);
            ((char *)block.address)[i] = block.bytes[i];
        }
    }
}

PARCC_SHARED uintptr_t parcc_changes_next(const char **changes)
{
    struct changes_block block;
    memcpy(&block, *changes, sizeof block);
    *changes += sizeof block;
    return block.address + __builtin_ctzl(block.mask);
}
