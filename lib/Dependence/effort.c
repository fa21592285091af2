/* isl counts a pivot as one operation, however large the tableau, so its own limit does not bound
 * time. The number of multiplications does, to within a factor of 2 or so. isl leaves those to GMP,
 * and a definition in the executable takes the place of GMP's. */
#define _GNU_SOURCE
#include "Dependence/effort.h"

#include <dlfcn.h>

typedef void Multiply(void *product, const void *left, const void *right);

Multiply effort_multiply __asm__("__gmpz_mul");

/* GMP's functions take no context. */
static struct {
    isl_ctx *isl;
    unsigned long products; /* still allowed */
} meter;

void effort_multiply(void *product, const void *left, const void *right)
{
    static Multiply *multiply;
    if (!multiply)
        multiply = (Multiply *)dlsym(RTLD_NEXT, "__gmpz_mul");
    meter.products--;
    if (meter.products == 0)
        isl_ctx_abort(meter.isl);
    multiply(product, left, right);
}

void effort_allow(isl_ctx *isl, unsigned long operations, unsigned long products)
{
    isl_ctx_resume(isl);
    isl_ctx_reset_error(isl);
    isl_ctx_set_max_operations(isl, operations);
    isl_ctx_reset_operations(isl);
    meter.isl = isl;
    meter.products = products;
}
