/* The test that turns small calls away. Private to this folder. */
#ifndef PARCC_CODEGEN_GATE_H
#define PARCC_CODEGEN_GATE_H

#include "CodeGen/outline.h"
#include "CodeGen/site.h"

/* Whether the call is too small, given the nest's invariants. */
Expr *gate_test(Outline *outline);
/* The same for the site, or an empty gate if the test needs a load that might fault. */
Gate gate_inline(Outline *outline);

#endif
