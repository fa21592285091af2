/* For files that write long formulas in IR. Each defines ARENA. */
#ifndef PARCC_TRANSFORM_SCHEDULE_SHORTHAND_H
#define PARCC_TRANSFORM_SCHEDULE_SHORTHAND_H

#include "IR/build.h"

#define VAR(var) ir_var(ARENA, var)
#define LONG(value) ir_long(ARENA, value)
#define OP(op, left, right) ir_binary(ARENA, OP_##op, left, right)
#define COPY(expr) ir_clone_expr(ARENA, expr)

#endif
