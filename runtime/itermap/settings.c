/* Reads and checks the PARCC_ variables. An empty value is the same as none. */
#include "itermap/settings.h"

#include <stdio.h>

enum { SETTINGS_HEAVIEST = 1000 };

extern char **__environ;

PARCC_SHARED struct parcc_settings parcc_settings;

static bool settings_either(const char *value, const char *off, const char *on, bool *flag)
{
    *flag = strcmp(value, on) == 0;
    return *flag || strcmp(value, off) == 0;
}

static bool settings_weights(const char *value)
{
    char *end;
    do {
        long weight = strtol(value, &end, 10);
        if (weight < 1 || weight > SETTINGS_HEAVIEST)
            return false;
        *PARCC_PUSH(parcc_settings.weights) = (int)weight;
        value = end + 1;
    } while (*end == ',');
    return *end == '\0';
}

static bool settings_named(const char *entry, const char *name)
{
    return strncmp(entry, name, strlen(name)) == 0 && entry[strlen(name)] == '=';
}

/* Returns what the value should have been, or null if it is good. */
static const char *settings_apply(const char *entry, const char *value, bool speaks)
{
    if (settings_named(entry, "PARCC_FORCE"))
        return settings_either(value, "0", "1", &parcc_settings.force) ? NULL : "0 or 1";
    if (settings_named(entry, "PARCC_TRANSPORT"))
        return settings_either(value, "auto", "mpi", &parcc_settings.messages_only) ? NULL
                                                                                    : "auto or mpi";
    if (settings_named(entry, "PARCC_WEIGHTS"))
        return settings_weights(value) ? NULL : "a list such as 2,1 of numbers from 1 to 1000";
    if (settings_named(entry, "PARCC_PROFILE"))
        parcc_settings.profile = value;
    else if (settings_named(entry, "PARCC_STDIN"))
        parcc_settings.input = value;
    else if (speaks && !settings_named(entry, "PARCC_FLAGS")) /* which is for parcc-cc */
        fprintf(stderr,
                "parcc: ignoring %s: the settings are PARCC_FORCE, PARCC_TRANSPORT, "
                "PARCC_WEIGHTS, PARCC_PROFILE and PARCC_STDIN\n",
                entry);
    return NULL;
}

PARCC_SHARED void parcc_settings_read(bool speaks)
{
    char **entry;
    for (entry = __environ; entry && *entry; entry++) {
        const char *equals = strchr(*entry, '='), *expected;
        if (strncmp(*entry, "PARCC_", 6) != 0 || !equals || !equals[1])
            continue;
        expected = settings_apply(*entry, equals + 1, speaks);
        if (expected && speaks)
            parcc_fail("%s: expected %s", *entry, expected);
        if (expected)
            parcc_exit(1);
    }
}

PARCC_SHARED bool parcc_settings_override(void)
{
    return parcc_settings.force || parcc_settings.weights.count;
}

PARCC_SHARED bool parcc_settings_remove(const char *name)
{
    char **entry = __environ;
    while (entry && *entry && !settings_named(*entry, name))
        entry++;
    if (!entry || !*entry)
        return false;
    for (; *entry; entry++)
        entry[0] = entry[1];
    return true;
}

PARCC_SHARED void parcc_settings_check_weights(int ranks, bool speaks)
{
    if (parcc_settings.weights.count == 0 || parcc_settings.weights.count == ranks)
        return;
    if (speaks)
        parcc_fail("PARCC_WEIGHTS: expected one weight for each rank (%d)", ranks);
    parcc_exit(1);
}
