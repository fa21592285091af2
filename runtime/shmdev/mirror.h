/* A worker's mirror: windows of rank 0's address space, all at one offset in the worker's own,
 * backed by a sparse memory file in which position = rank 0's address. */
#ifndef PARCC_SHMDEV_MIRROR_H
#define PARCC_SHMDEV_MIRROR_H

#include "shmdev/zones.h"

enum { PARCC_WINDOWS = 3 };

/* Plain bytes. Unused windows are empty. */
struct parcc_windows {
    struct parcc_range ranges[PARCC_WINDOWS];
};

/* On rank 0, after parcc_heap_start. Usually one window covers every address that the program can
 * use; under `ulimit -v` or without PIE there is room only for its data, heap and stack. */
void parcc_windows_choose(struct parcc_windows *windows);
/* Memory outside the windows can reach no worker. */
bool parcc_windows_hold(const struct parcc_windows *windows, uintptr_t begin, uintptr_t end);

struct parcc_mirror {
    struct parcc_windows windows; /* set by the caller */
    int file;                     /* set by the caller */
    long offset;                  /* a multiple of PARCC_HUGE_PAGE; 0 unless it is open */
};

/* After parcc_mirror_detach, an address is at this much beyond its usual position in the file. */
#define PARCC_DETACHED ((uintptr_t)1 << 56)

/* An empty file, for a node on which rank 0 shares nothing. Negative on failure. */
int parcc_mirror_file(void);
/* False if the program has closed the file, even if it has then reused the number. */
bool parcc_mirror_file_is_open(int file);
bool parcc_mirror_open(struct parcc_mirror *mirror);
/* Takes rank 0's zones for this rank's own, and makes the rest of the mirror inaccessible. One
 * comparison if they have not changed. */
void parcc_mirror_fence(const struct parcc_mirror *mirror, const struct parcc_zones *zones);
/* Replaces rank 0's pages with empty ones that the node's workers share, at the same offset. */
bool parcc_mirror_detach(const struct parcc_mirror *mirror);

#endif
