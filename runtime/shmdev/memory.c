/* The layout of the address space, and questions about it: answered from parcc_layout for the usual
 * memory, and by /proc for the rest. */
#include "shmdev/memory.h"

#include "shmdev/heap.h"
#include "shmdev/libc.h"
#include "shmdev/share.h"
#include "shmdev/zones.h"

#include <elf.h>
#include <errno.h>
#include <linux/ioctl.h>
#include <linux/sysinfo.h>
#include <stdio.h>
#include <stdlib.h>

enum { MEMORY_ELEMENT = 16 }; /* the size of the widest scalar */

PARCC_SHARED struct parcc_layout parcc_layout;

/* The file under /proc/self is empty once the main thread has ended. */
static const char memory_maps_path[] = "/proc/thread-self/maps";
/* For when the program has used up its descriptors, or changed its root. */
static int memory_spare_maps = -1;

/* Extends the image, which is the run of adjacent segments that ends with the writable ones. */
static void memory_add_segment(const Elf64_Phdr *segment, uintptr_t bias)
{
    struct parcc_layout *layout = &parcc_layout;
    uintptr_t page = parcc_os_page_size(), start = bias + segment->p_vaddr, begin = start & -page;
    bool writable = segment->p_flags & PF_W, adjacent = begin <= layout->image.end;
    if (!(segment->p_flags & PF_R) || (layout->data && !(writable && adjacent)))
        return;
    if (!adjacent)
        layout->image.begin = begin;
    if (writable && !layout->data)
        layout->data = begin;
    layout->bss = parcc_round_up(start + segment->p_filesz, page);
    layout->image.end = parcc_round_up(start + segment->p_memsz, page);
}

static void memory_find_image(void)
{
    const Elf64_Phdr *first = (const Elf64_Phdr *)parcc_libc_getauxval(AT_PHDR), *header;
    uintptr_t bias = 0, relocated = 0;
    for (header = first; header < first + parcc_libc_getauxval(AT_PHNUM); header++) {
        if (header->p_type == PT_PHDR)
            bias = (uintptr_t)first - header->p_vaddr;
        else if (header->p_type == PT_LOAD)
            memory_add_segment(header, bias);
        else if (header->p_type == PT_GNU_RELRO)
            relocated = (bias + header->p_vaddr + header->p_memsz) & -parcc_os_page_size();
        else if (header->p_type == PT_GNU_STACK)
            parcc_layout.executable_stack = header->p_flags & PF_X;
    }
    if (relocated > parcc_layout.data)
        parcc_layout.data = PARCC_MIN(relocated, parcc_layout.image.end);
}

/* Under `ulimit -v`, a worker must be able to map the whole stack and heap beside its own. */
PARCC_SHARED bool parcc_memory_start(void)
{
    struct parcc_layout *layout = &parcc_layout;
    struct sysinfo machine = {0};
    uintptr_t page = parcc_os_page_size(), room = parcc_os_limit(PARCC_LIMIT_ADDRESSES);
    memory_find_image();
    PARCC_SYSCALL(SYS_sysinfo, &machine);
    layout->physical = (machine.totalram + machine.totalswap) * machine.mem_unit;

    uintptr_t depth = PARCC_MIN(parcc_os_limit(PARCC_LIMIT_STACK), (uintptr_t)1 << 30);
    layout->stack.end = parcc_round_up((uintptr_t)parcc_libc_stack_end, page);
    layout->stack.begin = layout->stack.end - (PARCC_MIN(depth, room / 16) & -page);

    /* Far above what brk will reach, and far below where mmap allocates. */
    uintptr_t gap = (layout->stack.begin - layout->image.end) / 8;
    uintptr_t capacity = PARCC_MIN(PARCC_MIN(4 * layout->physical, gap), room / 2);
    layout->heap.begin = layout->heap.end =
        parcc_round_up(layout->image.end + gap, PARCC_HUGE_PAGE);
    layout->heap_limit = layout->heap.begin + (capacity & -PARCC_HUGE_PAGE);
    parcc_zone_widen(PARCC_ZONE_IMAGE, layout->image);
    parcc_zone_widen(PARCC_ZONE_STACK, layout->stack);
    memory_spare_maps = parcc_os_open(memory_maps_path);
    return memory_spare_maps >= 0;
}

/* The frames of the main stack, if this thread runs on it. */
static struct parcc_range memory_live_stack(void)
{
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    struct parcc_range live = {frame, (uintptr_t)parcc_libc_stack_end}, none = {0, 0};
    return parcc_range_holds(parcc_layout.stack, frame, frame) ? live : none;
}

static bool memory_within(struct parcc_range range, int access, uintptr_t address,
                          struct parcc_mapping *mapping)
{
    *mapping = (struct parcc_mapping){range, access};
    return range.begin <= address && address < range.end;
}

static bool memory_is_usual(uintptr_t address, struct parcc_mapping *mapping)
{
    const struct parcc_layout *layout = &parcc_layout;
    struct parcc_range constants = {layout->image.begin, layout->data};
    struct parcc_range data = {layout->data, layout->image.end};
    int both = PARCC_READABLE | PARCC_WRITABLE;
    return !layout->altered && (memory_within(layout->heap, both, address, mapping) ||
                                memory_within(data, both, address, mapping) ||
                                memory_within(memory_live_stack(), both, address, mapping) ||
                                memory_within(constants, PARCC_READABLE, address, mapping));
}

/* A reader of the kernel's list, whose lines begin "7f01-7f03 rw-p". */
struct memory_maps {
    int fd;
    long position, at, length;
    char buffer[2048];
};

/* Taking memory for unmapped would silently leave it out of footprints. */
static int memory_open_maps(void)
{
    int fd = parcc_os_open(memory_maps_path);
    if (fd < 0 && memory_spare_maps < 0) {
        fprintf(stderr, "parcc: cannot read %s\n", memory_maps_path);
        abort();
    }
    return fd < 0 ? memory_spare_maps : fd;
}

static void memory_close_maps(int fd)
{
    if (fd != memory_spare_maps)
        parcc_os_close(fd);
}

PARCC_SHARED void parcc_memory_forget(void)
{
    parcc_os_close(memory_spare_maps);
    memory_spare_maps = -1;
}

static char memory_next_char(struct memory_maps *maps)
{
    if (maps->at >= maps->length) {
        maps->at = 0;
        maps->length =
            PARCC_SYSCALL(SYS_pread64, maps->fd, maps->buffer, sizeof maps->buffer, maps->position);
        maps->position += maps->length;
    }
    return (char)(maps->length > 0 ? maps->buffer[maps->at++] : '\0');
}

static bool memory_next_mapping(struct memory_maps *maps, struct parcc_mapping *mapping)
{
    char line[48] = "", *field, c;
    size_t length = 0;
    while ((c = memory_next_char(maps)) && c != '\n')
        if (length < sizeof line - 1)
            line[length++] = c;
    if (!c)
        return false;
    mapping->range.begin = strtoul(line, &field, 16);
    mapping->range.end = strtoul(field + 1, &field, 16);
    mapping->access = (field[1] == 'r' ? PARCC_READABLE : 0) |
                      (field[2] == 'w' ? PARCC_WRITABLE : 0) |
                      (field[4] == 's' ? PARCC_ALIASED : 0);
    return true;
}

/* Linux 6.11 answers without printing every mapping. Returns 0 or minus an error number. */
static long memory_query(int fd, uintptr_t address, struct parcc_mapping *mapping)
{
    enum { MEMORY_COVERING_OR_NEXT = 0x10 };
    struct {
        uint64_t size, flags, address, begin, end, access, unused[7];
    } query = {.size = sizeof query, .flags = MEMORY_COVERING_OR_NEXT, .address = address};
    long result = PARCC_SYSCALL(SYS_ioctl, fd, _IOWR('f', 17, query), &query);
    mapping->range = (struct parcc_range){query.begin, query.end};
    mapping->access = (int)query.access & (PARCC_READABLE | PARCC_WRITABLE | PARCC_ALIASED);
    return result;
}

static int memory_zone_of(struct parcc_range range)
{
    if (range.begin < parcc_layout.heap_limit)
        return range.begin < parcc_layout.heap.begin ? PARCC_ZONE_IMAGE : PARCC_ZONE_HEAP;
    return range.end <= parcc_layout.stack.begin ? PARCC_ZONE_MAPPED : PARCC_ZONE_STACK;
}

PARCC_SHARED bool parcc_memory_mapping(uintptr_t address, struct parcc_mapping *mapping)
{
    if (memory_is_usual(address, mapping))
        return true;
    struct memory_maps maps = {.fd = memory_open_maps()};
    long error = memory_query(maps.fd, address, mapping);
    bool found = error == 0;
    while (!found && error != -ENOENT && memory_next_mapping(&maps, mapping))
        found = mapping->range.end > address;
    memory_close_maps(maps.fd);
    if (!found)
        return false;
    if (parcc_shared(mapping->range.begin, mapping->range.end))
        mapping->access &= ~PARCC_ALIASED;
    parcc_zone_widen(memory_zone_of(mapping->range), mapping->range);
    return true;
}

/* Footprints are over-approximated, so they meet null and wild pointers by the thousand. This test
 * is far cheaper than a question about mappings. */
static bool memory_is_unmapped(uintptr_t address)
{
    unsigned char resident;
    uintptr_t page = address & -parcc_os_page_size();
    return !page || PARCC_SYSCALL(SYS_mincore, page, 1, &resident) == -ENOMEM;
}

PARCC_SHARED bool parcc_memory_poisoned(uintptr_t begin, uintptr_t end)
{
    return parcc_asan_first_poisoned && parcc_asan_first_poisoned(begin, end - begin);
}

PARCC_SHARED bool parcc_memory_readable(uintptr_t begin, uintptr_t end)
{
    struct parcc_mapping mapping;
    if (parcc_memory_poisoned(begin, end))
        return false;
    for (; begin < end; begin = mapping.range.end)
        if (!memory_is_usual(begin, &mapping) &&
            (memory_is_unmapped(begin) || !parcc_memory_mapping(begin, &mapping) ||
             mapping.range.begin > begin || !(mapping.access & PARCC_READABLE)))
            return false;
    return true;
}

/* An object can span mappings, as a library's data and bss do, but not a gap or a guard page. */
static struct parcc_range memory_readable_run(uintptr_t address)
{
    struct memory_maps maps = {.fd = memory_open_maps()};
    struct parcc_range run = {0, 0}, none = {address, address};
    struct parcc_mapping mapping;
    while (memory_next_mapping(&maps, &mapping) &&
           (mapping.range.begin <= address || mapping.range.begin == run.end)) {
        if (!(mapping.access & PARCC_READABLE))
            continue;
        if (mapping.range.begin != run.end)
            run.begin = mapping.range.begin;
        run.end = mapping.range.end;
    }
    memory_close_maps(maps.fd);
    return parcc_range_holds(run, address, address) ? run : none;
}

/* Code that counts from 1 keeps a pointer one element before its block, so an address that close to
 * the next block may stand for either. */
static struct parcc_range memory_heap_object(uintptr_t address)
{
    const char *at = (const char *)address;
    struct parcc_range block = parcc_heap_block(at);
    if (address + MEMORY_ELEMENT >= block.end && parcc_heap_holds(at + MEMORY_ELEMENT)) {
        struct parcc_range following = parcc_heap_block(at + MEMORY_ELEMENT);
        if (following.begin != following.end)
            block.end = following.end;
    }
    return block;
}

PARCC_SHARED struct parcc_range parcc_memory_object(uintptr_t address)
{
    struct parcc_range stack = memory_live_stack(), image = parcc_layout.image;
    /* The first block, too, may be pointed at from before it. */
    if (address < parcc_layout.heap.begin && address + MEMORY_ELEMENT >= parcc_layout.heap.begin)
        address = parcc_layout.heap.begin;
    if (parcc_heap_holds((const void *)address))
        return memory_heap_object(address);
    if (stack.begin <= address && address < stack.end)
        return stack;
    if (image.begin < address && address < image.end)
        return image;
    if (!address || (memory_is_unmapped(address) && memory_is_unmapped(address - 1)))
        return (struct parcc_range){address, address};
    return memory_readable_run(address);
}
