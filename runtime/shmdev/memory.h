/* What rank 0 knows of its own address space: what is mapped, and where objects end. */
#ifndef PARCC_SHMDEV_MEMORY_H
#define PARCC_SHMDEV_MEMORY_H

#include "shmdev/os.h"

/* The values are those of the kernel's PROCMAP_QUERY. */
enum {
    PARCC_READABLE = 1,
    PARCC_WRITABLE = 2,
    PARCC_ALIASED = 8 /* the program mapped it MAP_SHARED: other addresses may name these bytes */
};

struct parcc_mapping {
    struct parcc_range range;
    int access;
};

/* Finds the executable and the main stack. Call first, on the main thread. False if there is no
 * /proc, in which case none of the questions below may be asked. */
bool parcc_memory_start(void);
/* Gives up a descriptor: in a child of fork, or before the program closes it. */
void parcc_memory_forget(void);

/* The mapping that holds `address`, or else the next above it. False if there is none.
 * A few comparisons when `address` is in the executable, the heap or the main
 * stack; otherwise it asks the kernel. Adjacent mappings may have the same access. */
bool parcc_memory_mapping(uintptr_t address, struct parcc_mapping *mapping);
/* Whether AddressSanitizer would object to reading some of [begin, end). */
bool parcc_memory_poisoned(uintptr_t begin, uintptr_t end);
/* Whether all of [begin, end) is mapped, readable and not poisoned. */
bool parcc_memory_readable(uintptr_t begin, uintptr_t end);
/* A range around every object that `address` points into or just past: the block for
 * memory from malloc, otherwise the stack or the run of mappings. Empty if there is no such object.
 */
struct parcc_range parcc_memory_object(uintptr_t address);

/* The parts of the address space that the runtime follows without asking the kernel. */
struct parcc_layout {
    struct parcc_range image; /* the executable: constants, then data, then bss */
    uintptr_t data, bss;      /* where its writable pages begin, and those not from the file */
    struct parcc_range stack; /* as deep as the main stack can be shared */
    struct parcc_range heap;  /* what the allocator has mapped */
    uintptr_t heap_limit;     /* where `heap` may end at most */
    uintptr_t physical;       /* the size of memory and swap */
    bool executable_stack;
    bool altered; /* the program has itself changed mappings within these ranges */
};
extern struct parcc_layout parcc_layout;

#endif
