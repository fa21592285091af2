/* Messages go to standard error, under the name of the command. */
#include "complain.h"

#include <glib.h>
#include <stdio.h>

__attribute__((format(printf, 2, 0))) static void complain(const char *severity, const char *format,
                                                           va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    fprintf(stderr, "%s: %s: %s\n", g_get_prgname(), severity, message);
}

bool fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain("error", format, arguments);
    va_end(arguments);
    return false;
}

void warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain("warning", format, arguments);
    va_end(arguments);
}
