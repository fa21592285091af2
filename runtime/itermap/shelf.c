/* Every step searches the shelf, with a cold cache, so it reads only hashes until one matches. */
#include "itermap/shelf.h"

enum { SHELF_PLACES = 64 };

static struct {
    struct shelf_label {
        unsigned long hash;
        long used; /* when it last was, or 0 if the place is free */
    } labels[SHELF_PLACES];
    struct parcc_buffer keys[SHELF_PLACES];
    struct parcc_deal deals[SHELF_PLACES];
    long clock;
} shelf_state;

static unsigned long shelf_hash(const struct parcc_buffer *key)
{
    unsigned long hash = 0, word;
    const char *at;
    for (at = key->start; key->log.next - at >= (long)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = hash * 31 + word;
    }
    return hash;
}

static bool shelf_has_key(int place, const struct parcc_buffer *key)
{
    const struct parcc_buffer *kept = &shelf_state.keys[place];
    return PARCC_BUFFER_SIZE(*kept) == PARCC_BUFFER_SIZE(*key) &&
           memcmp(kept->start, key->start, PARCC_BUFFER_SIZE(*key)) == 0;
}

PARCC_SHARED struct parcc_deal *parcc_shelf_take(const struct parcc_buffer *key)
{
    struct shelf_label *labels = shelf_state.labels, label = {shelf_hash(key), ++shelf_state.clock};
    bool found = false;
    int i, place = 0;
    for (i = 0; i < SHELF_PLACES && !found; i++) {
        found = labels[i].used && labels[i].hash == label.hash && shelf_has_key(i, key);
        if (found || labels[i].used < labels[place].used)
            place = i;
    }
    labels[place] = label;
    shelf_state.deals[place].recurs = found;
    if (!found) {
        shelf_state.deals[place].serial = shelf_state.clock;
        PARCC_BUFFER_CLEAR(shelf_state.keys[place]);
        parcc_buffer_add(&shelf_state.keys[place], key->start, PARCC_BUFFER_SIZE(*key));
    }
    return &shelf_state.deals[place];
}

PARCC_SHARED void parcc_shelf_drop(bool all)
{
    int i;
    for (i = 0; i < SHELF_PLACES; i++)
        if (all || shelf_state.deals[i].twinned)
            shelf_state.labels[i].used = 0;
}

PARCC_SHARED long parcc_shelf_investment(void)
{
    long time = 0;
    int i;
    for (i = 0; i < SHELF_PLACES; i++)
        if (shelf_state.labels[i].used && shelf_state.deals[i].recurs)
            time += shelf_state.deals[i].time;
    return time;
}
