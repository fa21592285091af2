/* Gathers what a nest or a step does to each array, and in which mode. */
#include "Partition/footprint.h"

#include "IR/query.h"
#include "Partition/boxes.h"
#include "Partition/calls.h"
#include "Partition/sheets.h"
#include "Partition/touch.h"

static int mode_of(const Access *access, bool is_sure)
{
    return (access->is_write ? PARCC_WRITE : PARCC_READ) |
           (access->exact && is_sure ? 0 : PARCC_LOOSE);
}

static void add_use(Arena *arena, UseList *uses, int mode, __isl_take isl_set *elements)
{
    FOR_EACH (use, *uses)
        if (use.mode == mode) {
            use_at->elements = isl_set_union(use.elements, elements);
            return;
        }
    PUSH(arena, *uses, (Use){mode, elements});
}

static __isl_give isl_set *all_elements(const Array *array)
{
    isl_set *all = isl_set_empty(isl_set_get_space(array->accesses.at[0]->elements));
    FOR_EACH (access, array->accesses)
        all = isl_set_union(all, table_project(isl_set_copy(access->elements), NULL, NULL));
    return isl_set_coalesce(all);
}

/* Any row of a permuted table may come to be used as any other. */
static Use any_row(const Array *array)
{
    isl_set *columns = isl_set_project_out(all_elements(array), isl_dim_set, 0, array->row_dims);
    isl_set *elements = isl_set_flat_product(all_elements(array->table), columns);
    return (Use){PARCC_READ | PARCC_LOOSE | (array->written ? PARCC_WRITE : 0),
                 isl_set_coalesce(elements)};
}

static UseList all_uses(Table *table, const Array *array)
{
    UseList uses = {0};
    if (array->table && array->table->permuted) {
        PUSH(table->arena, uses, any_row(array));
        return uses;
    }
    FOR_EACH (access, array->accesses)
        add_use(table->arena, &uses, mode_of(access, !touch_is_conditional(access, NULL)),
                table_project(isl_set_copy(access->elements), NULL, NULL));
    return uses;
}

/* Scalars are kept in registers and hoisted loads are made once, so no access may reach either. */
static void describe_values(const Describer *describer, Stmt *block)
{
    Table *table = describer->table;
    Arena *arena = table->arena;
    bool reads_anywhere = false, writes_anywhere = false;

    FOR_EACH (symbol, table->symbols)
        if (symbol->kind == SYMBOL_INVARIANT && symbol->definition &&
            ir_is_memory(symbol->definition)) {
            boxes_of_bytes(describer, block,
                           ir_address(arena, ir_clone_expr(arena, symbol->definition)),
                           ir_long(arena, symbol->var->type->size),
                           symbol->is_rewritten ? PARCC_WRITE : PARCC_READ);
            reads_anywhere |= !ir_root_var(symbol->definition);
            writes_anywhere |= symbol->is_rewritten && !ir_root_var(symbol->definition);
        }
    FOR_EACH (array, table->arrays) {
        reads_anywhere |= !array->var && !array->is_local;
        writes_anywhere |= !array->var && !array->is_local && array->written;
    }
    FOR_EACH (var, table->free) {
        bool written = vars_contain(&table->assigned, var);
        if (var->escapes && type_is_scalar(var->type) && !var->is_const &&
            (written ? reads_anywhere : writes_anywhere))
            boxes_of_bytes(describer, block, ir_address(arena, ir_var(arena, var)),
                           ir_long(arena, var->type->size), written ? PARCC_WRITE : PARCC_READ);
    }
}

static Expr *guard_division(Expr *expr, void *arena)
{
    return expr->op == OP_DIV || expr->op == OP_REM ? ir_speculative(arena, expr) : expr;
}

/* A copy that may run where the program would not have computed its bounds. */
static Stmt *speculative(Arena *arena, const Stmt *block)
{
    Stmt *copy = ir_clone(arena, block);
    ir_rewrite(copy, guard_division, arena);
    return copy;
}

/* An array that is its own result is covered by the result's piece. */
static Stmt *unless_in_place(Arena *arena, Stmt *block, const Array *array)
{
    if (!array->result)
        return block;
    Expr *differs = ir_binary(arena, OP_NE, boxes_address(arena, array, (ExprList){0}),
                              boxes_address(arena, array->result, (ExprList){0}));
    Stmt *branch = ir_if(arena, differs, NULL, NULL);
    ir_append(arena, block, branch);
    return branch->body;
}

Stmt *footprint_of_nest(Table *table, Stmt *measure, Var *sink)
{
    Stmt *block = ir_block(table->arena);
    Describer describer = boxes_begin(table, sink, block);

    describer.is_guard = true;
    FOR_EACH (assumption, table->assumptions)
        boxes_of_assumption(&describer, block, assumption_at);
    describe_values(&describer, block);
    FOR_EACH (array, (table->original ? table->original : table)->arrays)
        if (!array->is_local && !array->measured)
            boxes_of_array(&describer, unless_in_place(table->arena, block, array), array,
                           all_uses(table, array));
    ir_append(table->arena, block, measure);
    return speculative(table->arena, block);
}

static int mode_of_touch(const Step *step, const Touch *touch)
{
    const Access *access = touch->access;
    int mode =
        mode_of(access, touch->covered || !touch_is_conditional(
                                              access, step->counter ? step->counter->scope : NULL));
    if (touch->home)
        return mode | PARCC_HOME;
    if (mode != PARCC_WRITE || touch->perhaps || !touch_fills(access))
        return mode;
    return mode | PARCC_FULL | (touch->adopted ? PARCC_READ : 0);
}

/* Makes one use of a read and a write of the same elements. */
static void join_updates(UseList *uses)
{
    FOR_EACH (read, *uses)
        FOR_EACH (write, *uses)
            if (read.mode == PARCC_READ && write.mode == (PARCC_WRITE | PARCC_FULL) &&
                isl_set_is_equal(read.elements, write.elements) == isl_bool_true) {
                write_at->mode |= PARCC_READ;
                isl_set_free(read.elements);
                *read_at = uses->at[--uses->count];
                return;
            }
}

/* Consumes the sets of `uses`. Those that are not cut share a piece, and so any loop over rows. */
static void describe_sheets(const Describer *describer, Stmt *block, const Step *step,
                            const Array *array, UseList uses)
{
    UseList whole = {0};
    FOR_EACH (use, uses) {
        isl_set_list *sheets = sheets_of(describer->table, step, array, use.elements);
        for (int i = 0; i < isl_set_list_size(sheets); i++) {
            Use sheet = {use.mode, isl_set_list_get_at(sheets, i)};
            if (isl_set_list_size(sheets) > 1)
                boxes_of_array(describer, block, array, (UseList){&sheet, 1, 1});
            else
                PUSH(describer->arena, whole, sheet);
        }
        isl_set_list_free(sheets);
    }
    boxes_of_array(describer, block, array, whole);
}

typedef bool TouchFilter(const Touch *touch);

static void describe_touches(const Describer *describer, Stmt *block, const Step *step,
                             TouchFilter *filter)
{
    Table *table = describer->table;
    FOR_EACH (array, table->arrays) {
        UseList uses = {0};
        FOR_EACH (touch, step->touches)
            if (touch.access->array == array && !array->is_local && filter(touch_at))
                add_use(table->arena, &uses, mode_of_touch(step, touch_at),
                        touch_elements(table, step, touch_at));
        join_updates(&uses);
        describe_sheets(describer, block, step, array, uses);
    }
}

static bool is_inspected(const Touch *touch)
{
    return touch->inspected;
}

static bool is_followed(const Touch *touch)
{
    return touch->followed && !touch->home;
}

static bool is_direct(const Touch *touch)
{
    return !is_followed(touch);
}

Stmt *footprint_of_step(Table *table, const Step *step, bool inspected, Var *sink)
{
    Arena *arena = table->arena;
    Stmt *block = ir_block(arena);
    Describer describer = boxes_begin(table, sink, block);

    describe_touches(&describer, block, step, inspected ? is_inspected : is_direct);
    FOR_EACH (stretch, step->stretches)
        boxes_of_bytes(&describer, block, stretch.start, stretch.bytes, stretch.mode);
    block = speculative(arena, block);
    if (step->follower && !inspected) {
        Stmt *boxes = ir_block(arena);
        describe_touches(&describer, boxes, step, is_followed);
        ir_append(arena, block,
                  ir_if(arena,
                        RUNTIME_CALL(arena, "parcc_exact", &type_int, ir_var(arena, sink),
                                     ir_int(arena, &type_int, !step->follows_variables)),
                        ir_clone(arena, step->follower), speculative(arena, boxes)));
    }
    FOR_EACH (held, step->held)
        ir_substitute(arena, block, held.symbol->var,
                      ir_cast(arena, held.symbol->var->type, ir_speculative(arena, held.value)));
    return block;
}

bool footprint_is_repeatable(const Step *step)
{
    FOR_EACH (touch, step->touches)
        for (const Array *table = touch.access->array->table; table; table = table->table)
            if (table->permuted)
                return false;
    return true;
}

/* The range of subscript d over the whole nest. */
static Range whole_range(Table *table, const Array *array, size_t d)
{
    UseList uses = all_uses(table, array);
    FOR_EACH (use, uses)
        use_at->elements = isl_set_project_out(use.elements, isl_dim_set, 0, d);
    Range range = boxes_first_range(table, uses);
    FOR_EACH (use, uses)
        isl_set_free(use.elements);
    return range;
}

bool footprint_has_extent(Table *table, const Array *array)
{
    for (size_t d = 0; array->base && array->strides.count > 1 && d < array->strides.count; d++) {
        Range range = whole_range(table, array, d);
        if (!range.first || !range.last)
            return false;
    }
    return array->base != NULL;
}

Extent footprint_extent(Table *table, const Array *array, Stmt *block)
{
    Arena *arena = table->arena;
    Describer describer = boxes_begin(table, NULL, block);
    Extent extent = {ir_temporary(arena, arena_printf(arena, "%s_start", array->name), &type_long),
                     ir_temporary(arena, arena_printf(arena, "%s_bytes", array->name), &type_long)};
    Range *ranges = arena_alloc(arena, array->strides.count * sizeof *ranges);

    for (size_t d = 0; d < array->strides.count; d++)
        ranges[d] = boxes_clip(&describer, block, array, (ExprList){0}, array->strides.at[d],
                               whole_range(table, array, d));
    Range bytes = bounds_bytes(arena, array, ranges);
    Expr *count = ir_binary(arena, OP_SUB, ir_binary(arena, OP_ADD, bytes.last, ir_long(arena, 1)),
                            ir_var(arena, extent.start));
    ir_append(arena, block, ir_decl(arena, extent.start, bytes.first));
    ir_append(arena, block,
              ir_decl(arena, extent.bytes, ir_binary(arena, OP_MAX, count, ir_long(arena, 0))));
    return extent;
}
