/* Prints drivers (Frontend/normal.h). Private to this folder. */
#ifndef PARCC_CODEGEN_DRIVER_H
#define PARCC_CODEGEN_DRIVER_H

#include "CodeGen/site.h"

/* Prints the driver `name` for `loop`, and returns its site. Returns NULL, having printed nothing,
 * if there can be no driver or it would be of no use. `driving` lacks only the stay's calls. */
const char *driver_print(Globals *globals, Arena *arena, const Unit *unit, const Stmt *loop,
                         Driving driving, const char *name);

#endif
