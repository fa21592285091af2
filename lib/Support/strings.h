/* Lists of strings, lines of text, and printf formats. */
#ifndef PARCC_SUPPORT_STRINGS_H
#define PARCC_SUPPORT_STRINGS_H

#include "Support/arena.h"

#include <stdbool.h>

typedef VEC(const char *) StringList;

bool strings_contain(const StringList *list, const char *string);
/* Whether the regular expression matches within any of them. */
bool strings_match(const StringList *list, const char *pattern);

/* Appends the arguments, up to a NULL. */
void strings_add(Arena *arena, StringList *list, ...) __attribute__((sentinel));
void strings_append(Arena *arena, StringList *list, const StringList *more);

/* A copy that ends with NULL. */
char **strings_to_argv(Arena *arena, const StringList *list);

bool words_contain(const char *words, const char *word); /* `words` is separated by spaces */

/* Whether `at`, in text that stops before `end`, is the last byte of a line end. C compilers take
 * LF, CR LF and a lone CR for one. */
bool text_ends_line(const char *at, const char *end);

/* Whether a printf format has a conversion that ends in one of `letters`. */
bool format_converts(const char *format, const char *letters);

#endif
