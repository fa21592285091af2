/* The processor's floating-point state, instruction sets and caches. On x86-64 the state is read
 * directly, because <fenv.h> would make every program need libm. */
#include "itermap/processor.h"

#include <gnu/libc-version.h>
#include <stdio.h>

#ifdef __x86_64__

enum { PROCESSOR_FLAGS = 0x3f, PROCESSOR_MASKS = 0x1f80 | 0x3f << 16 };

static unsigned processor_x87_flags(void)
{
    unsigned short status;
    __asm__ __volatile__("fnstsw %0" : "=am"(status) : : "memory");
    return status & PROCESSOR_FLAGS;
}

/* `control` holds MXCSR in its low half and the x87 control word in its high half. */
PARCC_SHARED struct parcc_fp parcc_fp_get(void)
{
    unsigned sse;
    unsigned short x87;
    __asm__ __volatile__("stmxcsr %0; fnstcw %1" : "=m"(sse), "=m"(x87) : : "memory");
    return (struct parcc_fp){(sse & ~PROCESSOR_FLAGS) | (unsigned)x87 << 16,
                             (sse & PROCESSOR_FLAGS) | processor_x87_flags()};
}

/* fetestexcept looks at both units, so all flags can be kept in MXCSR. */
PARCC_SHARED void parcc_fp_set(struct parcc_fp fp)
{
    struct parcc_fp now = parcc_fp_get();
    unsigned sse = (fp.control & 0xffff) | fp.flags;
    unsigned short x87 = fp.control >> 16;
    if (now.control != fp.control || now.flags != fp.flags)
        __asm__ __volatile__("fnclex; ldmxcsr %0; fldcw %1" : : "m"(sse), "m"(x87) : "memory");
}

PARCC_SHARED bool parcc_fp_traps(struct parcc_fp fp)
{
    return (fp.control & PROCESSOR_MASKS) != PROCESSOR_MASKS;
}

PARCC_SHARED bool parcc_fp_can_fuse(void)
{
    __builtin_cpu_init();
    return __builtin_cpu_supports("fma");
}

/* The features by which glibc picks its variants of exp, log, pow, sin and the rest. */
static unsigned processor_libm_features(void)
{
    __builtin_cpu_init();
    return (__builtin_cpu_supports("avx") ? 1 : 0) + (__builtin_cpu_supports("avx2") ? 2 : 0) +
           (__builtin_cpu_supports("fma") ? 4 : 0) + (__builtin_cpu_supports("fma4") ? 8 : 0);
}

PARCC_SHARED int parcc_vector_level(void)
{
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return 2;
    return __builtin_cpu_supports("avx2") ? 1 : 0;
}

#else

#include <fenv.h>

extern int(fegetexcept)(void);

PARCC_SHARED struct parcc_fp parcc_fp_get(void)
{
    return (struct parcc_fp){fegetround(), fetestexcept(FE_ALL_EXCEPT)};
}

PARCC_SHARED void parcc_fp_set(struct parcc_fp fp)
{
    fesetround(fp.control);
    feclearexcept(FE_ALL_EXCEPT & ~fp.flags);
    feraiseexcept(fp.flags & ~fetestexcept(FE_ALL_EXCEPT));
}

PARCC_SHARED bool parcc_fp_traps(struct parcc_fp fp)
{
    (void)fp;
    return fegetexcept() > 0;
}

PARCC_SHARED bool parcc_fp_can_fuse(void)
{
    return true;
}

static unsigned processor_libm_features(void)
{
    return 0;
}

PARCC_SHARED int parcc_vector_level(void)
{
    return 0;
}

#endif

static unsigned processor_hash(unsigned hash, const char *text)
{
    while (text && *text)
        hash = (hash ^ (unsigned char)*text++) * 16777619U;
    return hash;
}

/* Tunables can hide features from libm, and a preloaded library can replace it. */
PARCC_SHARED unsigned parcc_libm_identity(void)
{
    unsigned hash = processor_hash(processor_libm_features(), gnu_get_libc_version());
    return processor_hash(processor_hash(hash, getenv("GLIBC_TUNABLES")), getenv("LD_PRELOAD")) | 1;
}

static const char *processor_cache_field(int index, const char *name, char *text, size_t size)
{
    char path[96];
    sprintf(path, "/sys/devices/system/cpu/cpu0/cache/index%d/%.20s", index, name);
    return parcc_os_read(path, text, size);
}

/* How many processors share a cache, from a hexadecimal mask with commas. */
static long processor_cache_sharers(int index)
{
    static const char digits[] = "0123456789abcdef";
    char mask[1024];
    const char *at, *digit;
    long count = 0;
    for (at = processor_cache_field(index, "shared_cpu_map", mask, sizeof mask); *at; at++)
        if ((digit = strchr(digits, *at)))
            count += __builtin_popcount((unsigned)(digit - digits));
    return PARCC_MAX(count, 1);
}

/* The first cache belongs to one core, so its sharers are that core's threads. */
static long processor_read_cache(int level)
{
    static const long typical[] = {32 << 10, 512 << 10, 2 << 20};
    char text[32];
    int index;
    for (index = 0; *processor_cache_field(index, "level", text, sizeof text); index++) {
        if (text[0] == '0' + level &&
            *processor_cache_field(index, "type", text, sizeof text) != 'I') {
            long kibibytes =
                strtol(processor_cache_field(index, "size", text, sizeof text), NULL, 10);
            if (kibibytes > 0)
                return kibibytes * 1024 * processor_cache_sharers(0) /
                       processor_cache_sharers(index);
        }
    }
    return typical[level - 1];
}

PARCC_SHARED long parcc_cache_size(int level)
{
    static long sizes[3];
    if (!sizes[level - 1]) {
        int error = errno;
        sizes[level - 1] = processor_read_cache(level);
        errno = error;
    }
    return sizes[level - 1];
}
