/* Lists are short, so every search is linear. */
#include "Support/strings.h"

#include <glib.h>
#include <string.h>

bool strings_contain(const StringList *list, const char *string)
{
    FOR_EACH (item, *list)
        if (g_str_equal(item, string))
            return true;
    return false;
}

bool strings_match(const StringList *list, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    FOR_EACH (item, *list)
        if (g_regex_match(regex, item, 0, NULL))
            return true;
    return false;
}

void strings_add(Arena *arena, StringList *list, ...)
{
    va_list strings;
    va_start(strings, list);
    for (const char *string; (string = va_arg(strings, const char *));)
        PUSH(arena, *list, string);
    va_end(strings);
}

void strings_append(Arena *arena, StringList *list, const StringList *more)
{
    FOR_EACH (item, *more)
        PUSH(arena, *list, item);
}

char **strings_to_argv(Arena *arena, const StringList *list)
{
    StringList copy = {0};
    strings_append(arena, &copy, list);
    PUSH(arena, copy, NULL);
    return (char **)copy.at;
}

bool words_contain(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; length > 0 && (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

bool text_ends_line(const char *at, const char *end)
{
    return *at == '\n' || (*at == '\r' && (at + 1 == end || at[1] != '\n'));
}

bool format_converts(const char *format, const char *letters)
{
    for (const char *at = strchr(format, '%'); at; at = strchr(at + 1, '%')) {
        at += 1 + strspn(at + 1, "0123456789$*.#+- 'IhlLqjzZtw");
        if (!*at || strchr(letters, *at))
            return *at != '\0';
    }
    return false;
}
