/* Preloaded into parcc, makes isl give up at the start of call number GIVE_UP_AT of a function that
 * all bounds pass through, as it does when a loop's allowance of effort ends there. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <isl/set.h>
#include <stdlib.h>

typedef isl_basic_set *Simplifier(isl_basic_set *set);

isl_basic_set *isl_basic_set_remove_redundancies(isl_basic_set *set)
{
    static long calls;
    const char *last = getenv("GIVE_UP_AT");
    if (set && last && ++calls == strtol(last, NULL, 10)) {
        isl_ctx_abort(isl_basic_set_get_ctx(set));
    }
    return ((Simplifier *)dlsym(RTLD_NEXT, __func__))(set);
}
