/* Memory that lives as long as one translation, and growable vectors kept in it. */
#ifndef PARCC_SUPPORT_ARENA_H
#define PARCC_SUPPORT_ARENA_H

#include <stddef.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);

/* Zeroed and aligned for any type. Never fails. */
void *arena_alloc(Arena *arena, size_t bytes);
void *arena_copy(Arena *arena, const void *source, size_t bytes);
char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Returns `items`, or a larger copy, with room for one more element. */
void *arena_reserve(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size);

#define NEW(arena, T, ...) ((T *)arena_copy(arena, &(T){__VA_ARGS__}, sizeof(T)))

#define VEC(T)                                                                                     \
    struct {                                                                                       \
        T *at;                                                                                     \
        size_t count, capacity;                                                                    \
    }

/* `value` is evaluated first, so it may itself push onto `vec`. */
#define PUSH(arena, vec, ...)                                                                      \
    do {                                                                                           \
        __typeof__(*(vec).at) pushed_ = __VA_ARGS__;                                               \
        (vec).at = (__typeof__((vec).at))arena_reserve(arena, (void *)(vec).at, (vec).count,       \
                                                       &(vec).capacity, sizeof pushed_);           \
        (vec).at[(vec).count++] = pushed_;                                                         \
    } while (0)

/* Declares `item` as a copy of each element, and `item_at` as its address. Do not PUSH meanwhile.
 */
#define FOR_EACH(item, vec)                                                                        \
    for (__typeof__(*(vec).at) item, *item##_at = (vec).at;                                        \
         item##_at && item##_at < (vec).at + (vec).count && (item = *item##_at, (void)item, 1);    \
         item##_at++)

#endif
