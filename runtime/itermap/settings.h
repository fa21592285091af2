/* The PARCC_ variables of the environment. */
#ifndef PARCC_ITERMAP_SETTINGS_H
#define PARCC_ITERMAP_SETTINGS_H

#include "itermap/support.h"

struct parcc_settings {
    bool force;
    bool messages_only;
    const char *profile, *input; /* paths, or null */
    PARCC_VECTOR(int) weights;   /* one for each rank, or none */
};

extern struct parcc_settings parcc_settings;

/* Warns of unknown names, and exits on a bad value. Only a rank that `speaks` says why. */
void parcc_settings_read(bool speaks);
/* Whether the user has taken the choices from the cost model, so that every rank works. */
bool parcc_settings_override(void);
void parcc_settings_check_weights(int ranks, bool speaks);
/* Removes a variable from the environment, and returns whether it was there. */
bool parcc_settings_remove(const char *name);

#endif
