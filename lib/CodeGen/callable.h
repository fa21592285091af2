/* Tells drivers how to call a region. Private to this folder. */
#ifndef PARCC_CODEGEN_CALLABLE_H
#define PARCC_CODEGEN_CALLABLE_H

#include "CodeGen/site.h"

/* How to call the region whose site has been printed. NULL if a driver does better to run the loop
 * itself. The result is in `site->globals->arena`. */
Outlined *callable_describe(const Site *site, const Region *region);

#endif
