/* A first pass, in the region's setup, finds each array's hull and the true work of an iteration. A
 * second, in the guard, keeps a mark for each element in it:
 *
 *     read:   mark |= READ
 *     write:  carries |= mark == READ;  mark = WRITTEN
 *
 * If nothing carries, what an iteration reads is its own or is never written, and the last one
 * overwrites all that the others write. */
#include "Transform/rehearsal.h"

#include "Dependence/dependence.h"
#include "IR/query.h"
#include "Partition/calls.h"
#include "Transform/copies.h"
#include "Transform/hulls.h"

enum { MARK_READ = 1, MARK_WRITTEN = 2 };
/* The passes take as long as several iterations, and the first is made even if the loop then runs
 * as written. */
enum { FEWEST_TRIPS = 64, ACCESS_COST = 2 };
enum { WIDEST_ACCESS = 8 }; /* in elements, each of which has a mark */

static bool shares_inner_loop(const Split *split, const Access *a, const Access *b)
{
    const Loop *loop = a->statement->loop;
    while (loop != split->loop && loop->parent != split->loop)
        loop = loop->parent;
    return loop != split->loop && loop_contains(loop, b->statement->loop);
}

/* Whether the first access is a write, or a read that may follow a write to another element. */
static bool may_write_first(const Split *split, const Array *array)
{
    const Access *first = array->accesses.at[0];
    bool may_follow = false;
    FOR_EACH (access, array->accesses) {
        if (access->is_write &&
            isl_set_is_subset(first->elements, access->elements) != isl_bool_false)
            return first->is_write;
        may_follow |= access->is_write && shares_inner_loop(split, first, access);
    }
    return may_follow;
}

/* Whether the slice's addresses are all that the nest touches of `array`. */
static bool is_traceable(const Split *split, const Array *array)
{
    FOR_EACH (access, array->accesses)
        if (!loop_contains(split->loop, access->statement->loop) ||
            ir_encloses(split->loop->stmt->other, access->statement->stmt) ||
            (array->written && access->expr->type->size > WIDEST_ACCESS * array->size))
            return false;
    return array->base != NULL;
}

bool rehearsal_is_promising(const Split *split)
{
    const Table *table = split->table;
    const Loop *loop = split->loop;
    int64_t trips = table_constant_trips(table, loop);
    if ((trips >= 0 && trips < FEWEST_TRIPS) || loop->stmt != table->nest->loop ||
        table->original || split->measured.count > 0 || !table_is_invariant(table, loop->first) ||
        !table_is_invariant(table, loop->end))
        return false;
    FOR_EACH (array, split->conflicting)
        if (split_is_affine(split, array) || !is_traceable(split, array) ||
            !may_write_first(split, array) || !copies_variable(split, array))
            return false;
    return split->conflicting.count > 0;
}

/* Whether every iteration has the same addresses in `arrays`, and the slice can tell them. */
static bool is_repetitive(const Split *split, ArrayList arrays)
{
    Survey survey;
    hulls_survey(&survey, split, arrays, NULL);
    if (!survey.loop || ir_loads(survey.loop->expr) || !slice_is_faithful(&survey.slice))
        return false;
    FOR_EACH (scalar, split->loop->scalars)
        if (scalar.role != SCALAR_PRIVATE && ir_stmt_mentions(survey.loop->body, scalar.var))
            return false;
    /* Floating point would raise flags, and make_harmless takes addresses. */
    FOR_EACH (expr, survey.slice.evaluated)
        if (expr->type->kind == TYPE_FLOAT || expr->type->kind == TYPE_COMPLEX ||
            (expr->kind == EXPR_MEMBER && expr->field->bits >= 0) ||
            (expr->read && arrays_contain(&arrays, expr->read->array)))
            return false;
    return true;
}

bool rehearsal_plan(Split *split)
{
    Arena *arena = split->table->arena;
    if (!is_repetitive(split, split->conflicting))
        return false;
    FOR_EACH (array, split->conflicting) {
        Extent extent = {ir_temporary(arena, "touched_start", &type_long),
                         ir_temporary(arena, "touched_bytes", &type_long)};
        PUSH(arena, split->rehearsed, array);
        PUSH(arena, split->copies, (Copy){array, COPY_SCRATCH, .rehearsed = extent});
    }
    split->conflicting = (ArrayList){0};
    /* The hull of what is only read is worth having too: it may be far less than its object. */
    FOR_EACH (array, split->table->arrays)
        if (!array->written && !split_is_affine(split, array) && is_traceable(split, array)) {
            PUSH(arena, split->rehearsed, array);
            split->rehearsed.count -= !is_repetitive(split, split->rehearsed);
        }
    return true;
}

/* The arrays that the slice reads may yet prove to overlap one that the loop writes. */
static Expr *make_harmless(Expr *expr, void *arena)
{
    if (expr->op == OP_DIV || expr->op == OP_REM)
        return ir_speculative(arena, expr);
    if (!expr->read || !type_is_scalar(expr->type) || hulls_may_load(expr->read) ||
        expr->read->array->measured)
        return expr;
    Expr *can_read = RUNTIME_CALL(arena, "parcc_can_read", &type_int,
                                  ir_address(arena, ir_clone_expr(arena, expr)),
                                  ir_long(arena, expr->type->size));
    return ir_select(arena, can_read, expr, ir_int(arena, expr->type, 0));
}

/* Makes `loop` end after one iteration, and returns `code`, which holds it, ready to run. */
static Stmt *once(Arena *arena, Stmt *code, Stmt *loop)
{
    Var *is_first = ir_temporary(arena, "is_first", &type_int);
    Stmt *block = ir_block(arena);

    loop->expr = ir_binary(arena, OP_LOGICAL_AND, ir_var(arena, is_first), loop->expr);
    loop->other = ir_block(arena);
    ir_append(arena, loop->other, ir_set(arena, is_first, ir_long(arena, 0)));
    ir_append(arena, block, ir_decl(arena, is_first, ir_long(arena, 1)));
    ir_append(arena, block, code);
    ir_rewrite(block, make_harmless, arena);
    return block;
}

typedef struct Marking {
    Slice slice;
    const Survey *survey;
    VarList marks; /* for each hull of a written array; those come first */
    Var *carries;
    Stmt *loop;
} Marking;

static void mark_one(const Marking *marking, Stmt *block, bool is_write, Expr *mark)
{
    Arena *arena = marking->slice.arena;
    Expr *value = ir_binary(arena, OP_OR, ir_clone_expr(arena, mark), ir_long(arena, MARK_READ));
    if (is_write) {
        Expr *was_read =
            ir_binary(arena, OP_EQ, ir_clone_expr(arena, mark), ir_long(arena, MARK_READ));
        ir_append(arena, block,
                  ir_set(arena, marking->carries,
                         ir_binary(arena, OP_OR, ir_var(arena, marking->carries), was_read)));
        value = ir_long(arena, MARK_WRITTEN);
    }
    ir_append(arena, block, ir_assign(arena, mark, value));
}

static void mark(Slice *slice, Stmt *block, const Access *access, Expr *address)
{
    const Marking *marking = (Marking *)slice;
    Arena *arena = slice->arena;
    int64_t size = access->array->size;
    Var *element = ir_temporary(arena, "element", &type_long);
    size_t i = 0;

    while (marking->survey->hulls.at[i].array != access->array)
        i++;
    Expr *offset = ir_binary(arena, OP_SUB, ir_cast(arena, &type_ulong, address),
                             ir_var(arena, marking->survey->hulls.at[i].low));
    ir_append(arena, block,
              ir_decl(arena, element, ir_binary(arena, OP_DIV, offset, ir_long(arena, size))));
    for (int64_t k = 0; k < access->expr->type->size / size; k++)
        mark_one(marking, block, access->is_write,
                 ir_index(arena, ir_var(arena, marking->marks.at[i]),
                          ir_binary(arena, OP_ADD, ir_var(arena, element), ir_long(arena, k))));
}

static void note_loop(Slice *slice, Stmt *block, const Stmt *original, Stmt *copy)
{
    (void)block;
    if (original == slice->split->loop->stmt)
        ((Marking *)slice)->loop = copy;
}

static Expr *hull_bytes(Arena *arena, Hull hull)
{
    Expr *bytes = ir_binary(arena, OP_SUB, ir_var(arena, hull.high), ir_var(arena, hull.low));
    return ir_binary(arena, OP_MAX, bytes, ir_long(arena, 0));
}

/* The second pass, which sets `carries`; so does a lack of memory for the marks. */
static Stmt *mark_elements(const Split *split, const Survey *survey, Var *carries)
{
    Arena *arena = split->table->arena;
    Marking marking = {{.split = split, .arena = arena, .report = mark, .visit_loop = note_loop},
                       survey,
                       .carries = carries};
    Stmt *block = ir_block(arena);
    Expr *total = ir_long(arena, 0);

    FOR_EACH (hull, survey->hulls) {
        if (!hull.array->written)
            break;
        Var *marks = ir_temporary(arena, "marks", type_pointer(arena, &type_char));
        Expr *count =
            ir_binary(arena, OP_DIV, hull_bytes(arena, hull), ir_long(arena, hull.array->size));
        total = ir_binary(arena, OP_ADD, total, ir_clone_expr(arena, count));
        PUSH(arena, marking.marks, marks);
        PUSH(arena, marking.slice.arrays, (Array *)hull.array);
        ir_append(arena, block,
                  ir_decl(arena, marks,
                          RUNTIME_CALL(arena, "parcc_alloc", &type_void_pointer, count,
                                       ir_long(arena, 1), ir_int(arena, &type_int, 1))));
    }
    Stmt *code = slice_of(&marking.slice, split->table->nest->body);
    ir_append(arena, block, once(arena, code, marking.loop));
    FOR_EACH (marks, marking.marks)
        ir_append(arena, block, RUNTIME_STMT(arena, "parcc_release", ir_var(arena, marks)));
    return ir_if(arena, RUNTIME_CALL(arena, "parcc_can_allocate", &type_int, total), block,
                 ir_set(arena, carries, ir_long(arena, 1)));
}

static Stmt *guard_of(const Split *split, const Survey *survey, Var *sink)
{
    Arena *arena = split->table->arena;
    Stmt *guard = ir_block(arena);
    Var *carries = ir_temporary(arena, "carries", &type_int);

    FOR_EACH (hull, survey->hulls)
        hulls_describe(arena, guard, hull, sink);
    ir_append(arena, guard, ir_decl(arena, carries, ir_long(arena, 0)));
    ir_append(arena, guard, mark_elements(split, survey, carries));
    /* The empty sum is not within [1, 0]. */
    ir_append(arena, guard,
              RUNTIME_STMT(arena, "parcc_fits", ir_var(arena, sink), ir_var(arena, carries),
                           ir_long(arena, 0), ir_int(arena, &type_int, 0),
                           ir_int(arena, &type_void_pointer, 0)));
    return guard;
}

/* The first pass, on copies of the nest's variables. */
static Stmt *find_hulls(const Table *table, const Survey *survey)
{
    Arena *arena = table->arena;
    Stmt *code = once(arena, survey->code, survey->loop), *block = ir_block(arena);
    VarList free = ir_free_vars(arena, code);

    FOR_EACH (var, free)
        if (vars_contain(&table->assigned, var)) {
            Var *own = ir_temporary(arena, var->name, var->type);
            ir_substitute(arena, code, var, ir_var(arena, own));
            ir_append(
                arena, block,
                ir_decl(arena, own, vars_contain(&table->inputs, var) ? ir_var(arena, var) : NULL));
        }
    ir_append(arena, block, code);
    return ir_clone_fresh(arena, block);
}

static void declare_extent(const Chunk *chunk, Hull hull)
{
    Arena *arena = chunk->arena;
    Stmt *setup = chunk->region->setup;
    const Copy *copy = split_copy_of(chunk->split, hull.array);
    Extent extent = copy ? copy->rehearsed
                         : (Extent){ir_temporary(arena, "read_start", &type_long),
                                    ir_temporary(arena, "read_bytes", &type_long)};
    Expr *start = ir_binary(arena, OP_SUB, ir_var(arena, hull.low),
                            ir_cast(arena, &type_long, ir_clone_expr(arena, hull.array->base)));
    Expr *bytes = ir_var(arena, extent.bytes);

    ir_append(arena, setup,
              ir_decl(arena, extent.start,
                      ir_select(arena, ir_var(arena, hull.high), start, ir_long(arena, 0))));
    ir_append(arena, setup, ir_decl(arena, extent.bytes, hull_bytes(arena, hull)));
    PUSH(arena, chunk->step->stretches,
         (Stretch){chunk_address(arena, hull.array, extent),
                   copy ? ir_select(arena, chunk_is_last(chunk), bytes, ir_long(arena, 0)) : bytes,
                   copy ? PARCC_WRITE : PARCC_READ});
}

void rehearsal_apply(const Chunk *chunk)
{
    const Split *split = chunk->split;
    Arena *arena = chunk->arena;
    Region *region = chunk->region;
    Var *visits = ir_temporary(arena, "visits", &type_long);
    Expr *trips = ir_binary(arena, OP_SUB, split->loop->end, split->loop->first);
    Expr *iteration = ir_binary(arena, OP_MUL, ir_long(arena, ACCESS_COST), ir_var(arena, visits));
    Survey survey;

    FOR_EACH (array, split->rehearsed)
        array->measured = true;
    PUSH(arena, split->table->conditions,
         ir_binary(arena, OP_GE, trips, ir_long(arena, FEWEST_TRIPS)));
    hulls_survey(&survey, split, split->rehearsed, visits);
    hulls_declare(&survey, region->setup);
    ir_append(arena, region->setup, ir_decl(arena, visits, ir_long(arena, 0)));
    ir_append(arena, region->setup, find_hulls(split->table, &survey));
    FOR_EACH (hull, survey.hulls)
        declare_extent(chunk, hull);
    region->measure = guard_of(split, &survey, region->sink);
    region->work =
        ir_binary(arena, OP_MAX, region->work, ir_binary(arena, OP_MUL, trips, iteration));
    chunk->step->work = ir_cast(arena, &type_double, region->work);
}
