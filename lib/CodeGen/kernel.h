/* Prints a kernel once for each instruction set, vectorized where that pays. */
#ifndef PARCC_CODEGEN_KERNEL_H
#define PARCC_CODEGEN_KERNEL_H

#include "IR/print.h"
#include "Transform/licence.h"

/* Macros and inline functions that kernels use. Printed once, before them. */
void kernel_print_support(Printer *printer);

/* Defines a static function with the name and parameters of `kernel`, which runs the best variant
 * for the processor it is called on. `kernel` is in normal form, but for initialized declarations
 * and calls to the runtime.
 *
 * `licence->reassociate` applies to the sums that its outermost loop carries.
 *
 * An independent loop may set a pointer to `parcc_own(address, start, bytes, keep)`, which is
 * `address`. It says that each iteration uses the `bytes` from `address + start` as scratch of its
 * own, and that what the last one leaves there matters if `keep` is 1.
 * Returns whether it vectorized a loop. */
bool kernel_print(Arena *arena, Printer *printer, const Function *kernel, const Licence *licence);

#endif
