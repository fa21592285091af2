/* Prints a kernel once for each instruction set. */
#include "CodeGen/kernel.h"

void kernel_print_support(Printer *printer)
{
    print_line(printer, "#define PARCC_BASELINE");
}

void kernel_print(Arena *arena, Printer *printer, const Function *kernel, const Licence *licence)
{
    (void)arena;
    (void)licence;
    print_function(printer, kernel, "PARCC_BASELINE");
}
