/* The kernel for the core of a contraction, layered as in Goto's matrix product:
 *
 *     for each slab of columns, and each slab of terms in order
 *         copy the column operands into panels, half the level-2 cache in all
 *         for each strip of BLOCK_ROWS rows
 *             copy the strip's accumulators and row operands
 *             for each panel: take the terms, with a block of accumulators in registers
 *             copy the accumulators back
 *
 * Blocks are always whole. What they compute past the edge of the core is never copied back. */
#include "Transform/schedule/generate.h"

#include "Partition/calls.h"
#include "Transform/schedule/shorthand.h"

enum { SLAB_TERMS = 256, SLAB_COLUMNS = 512 };

typedef struct Kernel {
    Arena *arena;
    const Contraction *contraction;
    const Piece *piece;
    int64_t panel; /* columns in a register block */
    Interval rows, columns, terms;
    Symbol *row;
    Interval own_columns; /* those of `row` */

    Var *width;            /* of a slab, a multiple of `panel` */
    Var *sums;             /* [BLOCK_ROWS][width] */
    VarList row_copies;    /* [BLOCK_ROWS][SLAB_TERMS] */
    VarList column_copies; /* [width / panel][term_count][panel] */

    Var *first_column, *end_column, *first_term, *term_count, *first_row, *row_count;
} Kernel;

#define ARENA kernel->arena

static Var *new_counter(const Kernel *kernel, const char *name)
{
    return ir_temporary(kernel->arena, name, &type_long);
}

/* memory[row * length + column] */
static Expr *cell(const Kernel *kernel, Var *memory, Expr *row, Expr *length, Expr *column)
{
    return ir_index(kernel->arena, VAR(memory), OP(ADD, OP(MUL, row, length), column));
}

static Expr *panels_in(const Kernel *kernel, Expr *columns)
{
    return OP(DIV, OP(ADD, columns, LONG(kernel->panel - 1)), LONG(kernel->panel));
}

static Expr *at(const Kernel *kernel, Site site, const Expr *expr, Expr *row, Expr *column,
                Expr *term)
{
    Expr *counters[MODEL_DEPTH_LIMIT] = {0};
    counters[kernel->contraction->row] = row;
    counters[kernel->contraction->column] = column;
    counters[kernel->contraction->term] = term;
    return storage_expr(site, kernel->piece, expr, counters);
}

static Site for_lanes(Site site, Var *counter, Expr *first, Expr *end, int vectors)
{
    site = site_for(site, counter, first, end, NULL);
    site.loop->independent = true;
    site.loop->vectors = vectors;
    return site;
}

static void assign(Site site, Expr *target, Expr *value)
{
    ir_append(site.arena, site.block, ir_assign(site.arena, target, value));
}

/* Whether no reference in `expr` leaps through memory along counter `dim`. */
static bool runs_along(const Kernel *kernel, Expr *expr, int dim)
{
    ExprList parts = ir_subexprs(kernel->arena, expr);
    FOR_EACH (use, kernel->piece->atom->uses)
        FOR_EACH (part, parts)
            if (use->expr == part && use->strides[dim] == STRIDE_FAR)
                return false;
    return true;
}

/* Copies column `valid - 1` over the rest of its panel, in the rows [first, first + count). */
static void repeat_column(const Kernel *kernel, Site site, Var *memory, Expr *first, Var *count,
                          Expr *length, Expr *valid)
{
    Var *row = new_counter(kernel, "row"), *column = new_counter(kernel, "column");
    site = site_for(site, row, first, OP(ADD, COPY(first), VAR(count)), NULL);
    site = site_for(site, column, valid,
                    OP(MUL, panels_in(kernel, COPY(valid)), LONG(kernel->panel)), NULL);
    assign(site, cell(kernel, memory, VAR(row), length, VAR(column)),
           cell(kernel, memory, VAR(row), COPY(length), OP(SUB, COPY(valid), LONG(1))));
}

/* Copies the first row of a strip over the rows that it lacks. */
static void repeat_row(const Kernel *kernel, Site site, Var *memory, Expr *length)
{
    Var *row = new_counter(kernel, "row"), *column = new_counter(kernel, "column");
    site = site_for(site, row, VAR(kernel->row_count), LONG(BLOCK_ROWS), NULL);
    site = site_for(site, column, LONG(0), length, NULL);
    assign(site, cell(kernel, memory, VAR(row), COPY(length), VAR(column)),
           ir_index(kernel->arena, VAR(memory), VAR(column)));
}

static Expr *slab_columns(const Kernel *kernel)
{
    return OP(SUB, VAR(kernel->end_column), VAR(kernel->first_column));
}

static void pad_panels(const Kernel *kernel, Site site)
{
    Expr *whole = OP(DIV, slab_columns(kernel), LONG(kernel->panel));
    FOR_EACH (copy, kernel->column_copies)
        repeat_column(kernel, site, copy, OP(MUL, COPY(whole), VAR(kernel->term_count)),
                      kernel->term_count, LONG(kernel->panel),
                      OP(REM, slab_columns(kernel), LONG(kernel->panel)));
}

static void pad_strip(const Kernel *kernel, Site site)
{
    repeat_column(kernel, site, kernel->sums, LONG(0), kernel->row_count, VAR(kernel->width),
                  slab_columns(kernel));
    repeat_row(kernel, site, kernel->sums, VAR(kernel->width));
    FOR_EACH (copy, kernel->row_copies)
        repeat_row(kernel, site, copy, LONG(SLAB_TERMS));
}

static Expr *panel_cell(const Kernel *kernel, Var *copy, Var *panel, Var *term, Var *lane)
{
    return cell(kernel, copy, OP(ADD, OP(MUL, VAR(panel), VAR(kernel->term_count)), VAR(term)),
                LONG(kernel->panel), VAR(lane));
}

static void copy_column_operand(const Kernel *kernel, Site site, Expr *operand, Var *copy)
{
    Var *panel = new_counter(kernel, "panel"), *term = new_counter(kernel, "term");
    Var *lane = new_counter(kernel, "lane");
    bool by_rows = runs_along(kernel, operand, kernel->contraction->column);
    Expr *panels = panels_in(kernel, slab_columns(kernel));

    if (by_rows)
        site = site_for(site, term, LONG(0), VAR(kernel->term_count), NULL);
    site = site_for(site, panel, LONG(0), panels, NULL);
    Var *start =
        site_let(site, "start",
                 OP(ADD, VAR(kernel->first_column), OP(MUL, VAR(panel), LONG(kernel->panel))));
    if (!by_rows)
        site = site_for(site, term, LONG(0), VAR(kernel->term_count), NULL);
    site = for_lanes(site, lane, LONG(0),
                     OP(MIN, LONG(kernel->panel), OP(SUB, VAR(kernel->end_column), VAR(start))),
                     by_rows);
    assign(site, panel_cell(kernel, copy, panel, term, lane),
           at(kernel, site, operand, NULL, OP(ADD, VAR(start), VAR(lane)),
              OP(ADD, VAR(kernel->first_term), VAR(term))));
}

static void copy_row_operand(const Kernel *kernel, Site site, Expr *operand, Var *copy)
{
    Var *row = new_counter(kernel, "row"), *term = new_counter(kernel, "term");

    if (runs_along(kernel, operand, kernel->contraction->term)) {
        site = site_for(site, row, LONG(0), VAR(kernel->row_count), NULL);
        site = for_lanes(site, term, LONG(0), VAR(kernel->term_count), 1);
    } else {
        site = site_for(site, term, LONG(0), VAR(kernel->term_count), NULL);
        site = site_for(site, row, LONG(0), VAR(kernel->row_count), NULL);
    }
    assign(site, cell(kernel, copy, VAR(row), LONG(SLAB_TERMS), VAR(term)),
           at(kernel, site, operand, OP(ADD, VAR(kernel->first_row), VAR(row)), NULL,
              OP(ADD, VAR(kernel->first_term), VAR(term))));
}

/* Copies the strip's accumulators back or, widening [low, high) to their columns, in. */
static void copy_sums(const Kernel *kernel, Site site, Var *low, Var *high)
{
    const Contraction *contraction = kernel->contraction;
    Var *row = new_counter(kernel, "row"), *column = new_counter(kernel, "column");
    Stmt *bounds = ir_block(kernel->arena);

    site = site_for(site, row, VAR(kernel->first_row),
                    OP(ADD, VAR(kernel->first_row), VAR(kernel->row_count)), NULL);
    Site aside = site;
    aside.block = bounds;
    Var *from = site_let(aside, "from",
                         OP(MAX, VAR(kernel->first_column), COPY(kernel->own_columns.first)));
    Var *to =
        site_let(aside, "to", OP(MIN, VAR(kernel->end_column), COPY(kernel->own_columns.end)));
    ir_substitute(kernel->arena, bounds, kernel->row->var, VAR(row));
    FOR_EACH (stmt, bounds->list)
        ir_append(kernel->arena, site.block, stmt);
    if (low) {
        assign(site, VAR(low), OP(MIN, VAR(low), VAR(from)));
        assign(site, VAR(high), OP(MAX, VAR(high), VAR(to)));
    }
    site = for_lanes(site, column, VAR(from), VAR(to),
                     contraction->accumulator->strides[contraction->column] == STRIDE_UNIT);
    Expr *original = at(kernel, site, contraction->accumulator->expr, VAR(row), VAR(column), NULL);
    Expr *copy = cell(kernel, kernel->sums, OP(SUB, VAR(row), VAR(kernel->first_row)),
                      VAR(kernel->width), OP(SUB, VAR(column), VAR(kernel->first_column)));
    assign(site, low ? copy : original, low ? original : copy);
}

/* The variables that stand for the accumulator and the operands in one row of a block. */
typedef struct Registers {
    const Kernel *kernel;
    ExprList exprs;
    VarList vars;
} Registers;

static bool use_register(Expr *expr, void *data)
{
    const Registers *registers = data;
    for (size_t i = 0; i < registers->exprs.count; i++)
        if (ir_equal(expr, registers->exprs.at[i])) {
            *expr = *ir_var(registers->kernel->arena, registers->vars.at[i]);
            return false;
        }
    return true;
}

/* Padding may overflow where the program does not. */
static Expr *wrap_around(Expr *expr, void *data)
{
    Arena *arena = data;
    if (expr->type->kind != TYPE_INT || !expr->type->is_signed ||
        (expr->op != OP_ADD && expr->op != OP_SUB && expr->op != OP_MUL && expr->op != OP_NEG))
        return expr;
    const Type *type = type_integer(expr->type->size, false);
    return ir_cast(arena, expr->type,
                   ir_operation(arena, expr->op, type, ir_cast(arena, type, expr->arg[0]),
                                expr->arity > 1 ? ir_cast(arena, type, expr->arg[1]) : NULL));
}

static void bind(Registers *registers, Expr *expr, Var *var)
{
    PUSH(registers->kernel->arena, registers->exprs, expr);
    PUSH(registers->kernel->arena, registers->vars, var);
}

static void take_term(const Kernel *kernel, Site site, Var *sum, int row, Var *term, VarList ys)
{
    const Contraction *contraction = kernel->contraction;
    Registers registers = {.kernel = kernel};
    Stmt *body = ir_clone(kernel->arena, contraction->atom->body);

    bind(&registers, contraction->accumulator->expr, sum);
    for (size_t i = 0; i < ys.count; i++)
        bind(&registers, contraction->column_operands.at[i], ys.at[i]);
    for (size_t i = 0; i < kernel->row_copies.count; i++)
        bind(&registers, contraction->row_operands.at[i],
             site_let(
                 site, "x",
                 cell(kernel, kernel->row_copies.at[i], LONG(row), LONG(SLAB_TERMS), VAR(term))));
    ir_walk_exprs(body, use_register, &registers);
    ir_rewrite(body, wrap_around, kernel->arena);
    ir_append(kernel->arena, site.block, storage_stmt(site, kernel->piece, body, NULL));
}

static void run_block(const Kernel *kernel, Site site, Var *panel)
{
    Var *lane = new_counter(kernel, "lane"), *term = new_counter(kernel, "term");
    Expr *cells[BLOCK_ROWS];
    Var *sums[BLOCK_ROWS];
    VarList ys = {0};

    site = for_lanes(site, lane, LONG(0), LONG(kernel->panel), BLOCK_VECTORS);
    for (int row = 0; row < BLOCK_ROWS; row++) {
        cells[row] = cell(kernel, kernel->sums, LONG(row), VAR(kernel->width),
                          OP(ADD, OP(MUL, VAR(panel), LONG(kernel->panel)), VAR(lane)));
        sums[row] = site_let(site, "sum", COPY(cells[row]));
    }
    Site inside = site_for(site, term, LONG(0), VAR(kernel->term_count), NULL);
    FOR_EACH (copy, kernel->column_copies)
        PUSH(kernel->arena, ys, site_let(inside, "y", panel_cell(kernel, copy, panel, term, lane)));
    for (int row = 0; row < BLOCK_ROWS; row++)
        take_term(kernel, inside, sums[row], row, term, ys);
    for (int row = 0; row < BLOCK_ROWS; row++)
        assign(site, cells[row], VAR(sums[row]));
}

static void run_strip(const Kernel *kernel, Site site)
{
    Var *low = site_let(site, "low", VAR(kernel->end_column));
    Var *high = site_let(site, "high", VAR(kernel->first_column));
    Var *panel = new_counter(kernel, "panel");

    copy_sums(kernel, site, low, high);
    site = site_if(site, OP(LT, VAR(low), VAR(high)));
    for (size_t i = 0; i < kernel->row_copies.count; i++)
        copy_row_operand(kernel, site, kernel->contraction->row_operands.at[i],
                         kernel->row_copies.at[i]);
    if (kernel->contraction->is_strict)
        pad_strip(kernel, site);
    run_block(kernel,
              site_for(site, panel,
                       OP(DIV, OP(SUB, VAR(low), VAR(kernel->first_column)), LONG(kernel->panel)),
                       panels_in(kernel, OP(SUB, VAR(high), VAR(kernel->first_column))), NULL),
              panel);
    copy_sums(kernel, site, NULL, NULL);
}

/* A loop over `interval` in steps of `size`. Sets `count` to the length of the current step. */
static Site for_slabs(const Kernel *kernel, Site site, Var *counter, Interval interval, Expr *size,
                      Var **count)
{
    site = site_for(site, counter, COPY(interval.first), COPY(interval.end), COPY(size));
    *count = site_let(site, "count",
                      OP(MIN, size, OP(SUB, COPY(site.loop->expr->arg[1]), VAR(counter))));
    return site;
}

static void run_slabs(Kernel *kernel, Site site)
{
    Var *column_count;
    kernel->first_column = new_counter(kernel, "first_column");
    kernel->first_term = new_counter(kernel, "first_term");
    kernel->first_row = new_counter(kernel, "first_row");

    site = for_slabs(kernel, site, kernel->first_column, kernel->columns, VAR(kernel->width),
                     &column_count);
    kernel->end_column =
        site_let(site, "end_column", OP(ADD, VAR(kernel->first_column), VAR(column_count)));
    site = for_slabs(kernel, site, kernel->first_term, kernel->terms, LONG(SLAB_TERMS),
                     &kernel->term_count);
    for (size_t i = 0; i < kernel->column_copies.count; i++)
        copy_column_operand(kernel, site, kernel->contraction->column_operands.at[i],
                            kernel->column_copies.at[i]);
    if (kernel->contraction->is_strict)
        pad_panels(kernel, site);
    run_strip(kernel, for_slabs(kernel, site, kernel->first_row, kernel->rows, LONG(BLOCK_ROWS),
                                &kernel->row_count));
}

static Expr *length_of(const Kernel *kernel, Interval side)
{
    return OP(SUB, COPY(side.end), COPY(side.first));
}

static void allocate(Kernel *kernel, Site site)
{
    const Contraction *contraction = kernel->contraction;
    Var *depth =
        site_let(site, "depth", OP(MIN, LONG(SLAB_TERMS), length_of(kernel, kernel->terms)));
    Expr *cache = RUNTIME_CALL(kernel->arena, "parcc_cache_size", &type_long,
                               ir_int(kernel->arena, &type_int, 2));
    int64_t bytes = 0;

    FOR_EACH (operand, contraction->column_operands)
        bytes += operand->type->size;
    Expr *width = OP(MIN, OP(DIV, cache, OP(MUL, LONG(2 * bytes), VAR(depth))), LONG(SLAB_COLUMNS));
    width = OP(MIN, OP(MAX, width, LONG(1)), length_of(kernel, kernel->columns));
    kernel->width = site_let(site, "width", OP(MUL, panels_in(kernel, width), LONG(kernel->panel)));
    kernel->sums = site_allocate(site, "sums", contraction->accumulator->expr->type,
                                 OP(MUL, LONG(BLOCK_ROWS), VAR(kernel->width)), true);
    FOR_EACH (operand, contraction->row_operands)
        PUSH(kernel->arena, kernel->row_copies,
             site_allocate(site, "strip", operand->type, LONG(BLOCK_ROWS * SLAB_TERMS), true));
    FOR_EACH (operand, contraction->column_operands)
        PUSH(kernel->arena, kernel->column_copies,
             site_allocate(site, "panels", operand->type, OP(MUL, VAR(depth), VAR(kernel->width)),
                           true));
}

static void release(const Kernel *kernel, Site site)
{
    FOR_EACH (copy, kernel->column_copies)
        site_release(site, copy);
    FOR_EACH (copy, kernel->row_copies)
        site_release(site, copy);
    site_release(site, kernel->sums);
}

/* Returns false if the values of counter `dim` in `instances` may have gaps. */
static bool measure(Interval *interval, Site site, __isl_take isl_set *instances, int dim)
{
    isl_set *values = line_projection(instances, dim);
    *interval = interval_around(site.generator->model, isl_set_copy(values), site.context, true);
    return set_proved_empty(isl_set_subtract(
        isl_set_intersect_params(isl_set_copy(interval->points), isl_set_copy(site.context)),
        values));
}

/* The core is not empty at the site, so these need no guard. Their bounds go into variables. */
static bool measure_side(const Kernel *kernel, Interval *side, Site site, int dim, const char *name)
{
    bool is_whole = measure(side, site, isl_set_copy(kernel->piece->instances), dim);
    side->guard = NULL;
    side->first = VAR(site_let(site, arena_printf(kernel->arena, "%s_first", name), side->first));
    side->end = VAR(site_let(site, arena_printf(kernel->arena, "%s_end", name), side->end));
    return is_whole;
}

static bool measure_core(Kernel *kernel, Site site)
{
    const Contraction *c = kernel->contraction;
    isl_set *in_row =
        isl_set_apply(line_span(kernel->row, NULL), isl_map_reverse(atom_counter(c->atom, c->row)));

    in_row = isl_set_intersect(in_row, isl_set_copy(kernel->piece->instances));
    Site row_site = site_knowing(site, isl_set_params(isl_set_copy(in_row)));
    return measure(&kernel->own_columns, row_site, in_row, c->column) &&
           measure_side(kernel, &kernel->rows, site, c->row, "rows") &&
           measure_side(kernel, &kernel->columns, site, c->column, "columns") &&
           measure_side(kernel, &kernel->terms, site, c->term, "terms");
}

static int64_t widest_type(const Contraction *contraction)
{
    int64_t size = MAX(contraction->accumulator->expr->type->size, type_int.size);
    FOR_EACH (operand, contraction->column_operands)
        size = MAX(size, operand->type->size);
    return size;
}

void generate_blocked(const Plan *plan, Site site)
{
    Kernel *kernel =
        &(Kernel){site.arena, plan->contraction, plan->part->pieces.at,
                  .panel = BLOCK_VECTORS * VECTOR_BYTES / widest_type(plan->contraction),
                  .row = model_new_counter(site.generator->model, "row")};

    if (measure_core(kernel, site)) {
        Expr *large = OP(LOGICAL_AND,
                         OP(LOGICAL_AND, OP(GE, length_of(kernel, kernel->rows), LONG(FEWEST_ROWS)),
                            OP(GE, length_of(kernel, kernel->columns), LONG(FEWEST_COLUMNS))),
                         OP(GE, length_of(kernel, kernel->terms), LONG(FEWEST_TERMS)));
        Stmt *branch = ir_if(site.arena, large, NULL, ir_block(site.arena));
        ir_append(site.arena, site.block, branch);
        site.block = branch->body;
        allocate(kernel, site);
        run_slabs(kernel, site);
        release(kernel, site);
        site.block = branch->other;
    }
    generate_plan(plan->children.at[0], site);
}
