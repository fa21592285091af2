/* What the types alone tell of two lvalues. */
#ifndef PARCC_DEPENDENCE_MEMBERS_H
#define PARCC_DEPENDENCE_MEMBERS_H

#include "IR/ir.h"

/* Whether `place` is a member, or an element of an array rather than behind a pointer. */
bool members_is_part(const Expr *place);
/* Two structs of one type are the same or are apart, so their different members never overlap. */
bool members_differ(const Expr *a, const Expr *b);

#endif
