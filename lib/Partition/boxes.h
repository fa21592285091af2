/* Describes sets of elements to the runtime. Private to this folder. */
#ifndef PARCC_PARTITION_BOXES_H
#define PARCC_PARTITION_BOXES_H

#include "Dependence/bounds.h"

/* Elements of an array that are touched in the same way. */
typedef struct Use {
    int mode;
    isl_set *elements;
} Use;

typedef VEC(Use) UseList;

typedef struct Describer {
    Table *table;
    Arena *arena;
    Var *sink, *dims;
    bool is_guard;
} Describer;

/* For code that goes in `block`, and calls `sink`. */
Describer boxes_begin(Table *table, Var *sink, Stmt *block);
/* The address of the element whose first subscripts are `subscripts`, and whose others are 0. */
Expr *boxes_address(Arena *arena, const Array *array, ExprList subscripts);
/* Cuts a range that is unbounded, or may be bounded only by something like INT_MAX, to the object
 * around the elements whose first subscripts are `outer`. */
Range boxes_clip(const Describer *describer, Stmt *block, const Array *array, ExprList outer,
                 const Expr *stride, Range range);
/* The range of the first subscript: the least and greatest over all the parts of `uses`. */
Range boxes_first_range(Table *table, UseList uses);
/* Consumes the sets of `uses`. */
void boxes_of_array(const Describer *describer, Stmt *block, const Array *array, UseList uses);
void boxes_of_bytes(const Describer *describer, Stmt *block, Expr *base, Expr *bytes, int mode);
void boxes_of_assumption(const Describer *describer, Stmt *block, const Assumption *assumption);

#endif
