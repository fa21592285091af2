/* A contraction is an atom that, whatever its operators, has the access pattern of
 *
 *     accumulator(row, column) = f(accumulator, x(row, term)..., y(term, column)...)
 *
 * Each x is reused along a row and each y along a column, which repays copying them into panels
 * and holding a block of accumulators in registers. Every accumulator still takes its terms in
 * order. */
#ifndef PARCC_TRANSFORM_SCHEDULE_CONTRACTION_H
#define PARCC_TRANSFORM_SCHEDULE_CONTRACTION_H

#include "Transform/schedule/part.h"

/* A register block is this many rows of this many vectors: 12 accumulators, which leave room for
 * the operands even in 16 registers. */
enum { BLOCK_ROWS = 6, BLOCK_VECTORS = 2, VECTOR_BYTES = 64 };
/* With fewer rows, columns or terms, plain loops are faster. */
enum { FEWEST_ROWS = 4, FEWEST_COLUMNS = 8, FEWEST_TERMS = 8 };

typedef struct Contraction {
    Atom *atom;
    int row, column, term; /* depths of loops */
    const Use *accumulator;
    ExprList row_operands, column_operands; /* the x and the y: largest such subexpressions */
    /* The program may test exception flags, so padding must only repeat what the core computes. */
    bool is_strict;
} Contraction;

/* NULL if the piece is not one. */
const Contraction *contraction_find(Model *model, const Piece *piece);

/* Whether the terms differ from one row or column, `dim`, to the next, or wait for each other. */
bool contraction_is_coupled(const Contraction *contraction, const Part *part, int dim);

/* Cuts `part` into what must precede the core, the core, and the rest. The core has the terms that
 * all accumulators take, and whose operands the part does not write. Empty if there are none. */
PartList contraction_split(const Contraction *contraction, const Part *part);

#endif
