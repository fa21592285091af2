/* Lists of strings. */
#ifndef PARCC_SUPPORT_STRINGS_H
#define PARCC_SUPPORT_STRINGS_H

#include "Frontend/frontend.h"

bool strings_contain(const StringList *list, const char *string);
/* Whether the regular expression matches within any of them. */
bool strings_match(const StringList *list, const char *pattern);

/* Appends the arguments, up to a NULL. */
void strings_add(Arena *arena, StringList *list, ...) __attribute__((sentinel));
void strings_append(Arena *arena, StringList *list, const StringList *more);

/* A copy that ends with NULL. */
char **strings_to_argv(Arena *arena, const StringList *list);

#endif
