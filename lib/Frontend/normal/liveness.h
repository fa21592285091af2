/* Which automatic variables a function may still read once one of its loops has ended. */
#ifndef PARCC_FRONTEND_NORMAL_LIVENESS_H
#define PARCC_FRONTEND_NORMAL_LIVENESS_H

#include "IR/ir.h"

typedef struct LoopLiveness {
    const Stmt *loop;
    /* The loop's free automatic variables to which only the loop itself can make a pointer. */
    VarList confined;
    /* Those of them that are not read by name afterwards, until they are assigned again. */
    VarList dead;
} LoopLiveness;

/* `loop` is in source form. Its function is analysed once, on first use. */
LoopLiveness liveness_after(Arena *arena, const Stmt *loop);

#endif
