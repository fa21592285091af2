/* Errors and warnings of the commands themselves. */
#ifndef PARCC_COMPLAIN_H
#define PARCC_COMPLAIN_H

#include <stdbool.h>

/* Prints an error. Returns false, for `return fail(...)`. */
bool fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
