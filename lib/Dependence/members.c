/* Each lvalue is followed outwards, as far as the pointer that leads to it. */
#include "Dependence/members.h"

#include "IR/build.h"

bool members_is_part(const Expr *place)
{
    return place->kind == EXPR_MEMBER ||
           (place->kind == EXPR_INDEX && place->arg[0]->type->kind == TYPE_ARRAY);
}

bool members_differ(const Expr *a, const Expr *b)
{
    for (; members_is_part(a); a = a->arg[0])
        for (const Expr *other = b; a->kind == EXPR_MEMBER && members_is_part(other);
             other = other->arg[0])
            if (other->kind == EXPR_MEMBER && !a->arg[0]->type->is_union &&
                type_equal(a->arg[0]->type, other->arg[0]->type) &&
                a->field->offset != other->field->offset)
                return true;
    return false;
}
