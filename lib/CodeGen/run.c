/* Everything before the guard is speculative: the original might not have evaluated it. So loads go
 * through parcc_peek, and no division can trap. */
#include "CodeGen/run.h"

#include "CodeGen/gate.h"
#include "IR/query.h"
#include "Partition/calls.h"

static void decline_if(Arena *arena, Stmt *block, Expr *condition)
{
    ir_append(arena, block, calls_decline_if(arena, condition));
}

static bool is_defined_invariant(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_INVARIANT && symbol->definition;
}

static Stmt *define(Globals *globals, Outline *outline, const Symbol *symbol)
{
    Arena *arena = outline->arena;
    Expr *definition = symbol->definition;
    Var *var = symbol->var;

    if (definition->kind == EXPR_FUNCTION)
        return ir_set(arena, var, globals_address(globals, arena, definition->function->name));
    if (!ir_is_memory(definition))
        return ir_set(arena, var, outline_value(outline, definition));
    return RUNTIME_STMT(arena, "parcc_peek", ir_address(arena, ir_var(arena, var)),
                        outline_value(outline, ir_address(arena, definition)),
                        ir_long(arena, var->type->size));
}

/* Keeps sums of the parameters that isl reasoned about from overflowing. */
static Expr *is_huge(Arena *arena, Var *var)
{
    Expr *high = ir_binary(arena, OP_GT, ir_var(arena, var), ir_long(arena, TABLE_MAGNITUDE));
    if (!var->type->is_signed)
        return high;
    return ir_binary(arena, OP_LOGICAL_OR, high,
                     ir_binary(arena, OP_LT, ir_var(arena, var), ir_long(arena, -TABLE_MAGNITUDE)));
}

static void check_conditions(Outline *outline, Stmt *block)
{
    Arena *arena = outline->arena;
    ExprList checked = {0};

    FOR_EACH (symbol, outline->table->symbols)
        if (symbol->kind == SYMBOL_INVARIANT && symbol->is_parameter &&
            symbol->var->type->size == type_long.size)
            decline_if(arena, block, is_huge(arena, symbol->var));
    FOR_EACH (condition, outline->table->conditions) {
        bool is_new = true;
        FOR_EACH (earlier, checked)
            is_new &= !ir_equal(earlier, condition);
        if (is_new)
            decline_if(arena, block, ir_unary(arena, OP_NOT, outline_value(outline, condition)));
        PUSH(arena, checked, condition);
    }
}

Run run_prepare(Globals *globals, Outline *outline)
{
    Arena *arena = outline->arena;
    Table *table = outline->table;
    const Region *region = outline->region;
    Run run = {outline, ir_block(arena), outline_value(outline, region->work),
               outline_value(outline, region->serial), gate_inline(outline)};

    FOR_EACH (symbol, table->symbols)
        if (is_defined_invariant(symbol)) {
            ir_append(arena, run.entry, ir_decl(arena, symbol->var, NULL));
            ir_append(arena, run.entry, define(globals, outline, symbol));
        }
    if (!run.gate.declines)
        decline_if(arena, run.entry, gate_test(outline));
    check_conditions(outline, run.entry);
    Stmt *setup = context_localize(&outline->context, region->setup);
    FOR_EACH (stmt, setup->list)
        ir_append(arena, run.entry, stmt);
    FOR_EACH (code, outline->steps) {
        const Step *step = code.step;
        const Expr *operands[] = {step->lower, step->upper, step->period, step->work};
        for (size_t i = 0; i < G_N_ELEMENTS(operands); i++)
            if (operands[i])
                outline_value(outline, operands[i]); /* for the addresses that it captures */
    }
    context_add_variables(&outline->context);
    return run;
}

/* The members that the step reads. A merge may leave a result as it was. */
static VarList step_inputs(const Outline *outline, const StepCode *code)
{
    const Piece *pieces[] = {&code->kernel, &code->footprint, &code->merge,
                             &code->fused,  &code->inspector, &code->inspected};
    VarList inputs = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
        VarList exposed = scalars_exposed(outline->arena, pieces[i]->body);
        FOR_EACH (var, exposed)
            if (context_member(&outline->context, var))
                vars_add(outline->arena, &inputs, var);
    }
    FOR_EACH (var, code->results)
        vars_add(outline->arena, &inputs, var);
    return inputs;
}

static Stmt *runtime_call(Outline *outline, const StepCode *code, const Context *context)
{
    Arena *arena = outline->arena;
    const Step *step = code->step;
    Expr *pointer = ir_var(arena, context->pointer);

    if (!step->kernel)
        return RUNTIME_STMT(arena, "parcc_claim",
                            calls_verbatim(arena, code->footprint.name, &type_void_pointer),
                            pointer);
    return RUNTIME_STMT(arena, "parcc_split", calls_address_of(arena, code->name), pointer,
                        ir_long(arena, context->type->size), outline_value(outline, step->lower),
                        outline_value(outline, step->upper),
                        step->period ? outline_value(outline, step->period) : ir_long(arena, 0),
                        step->work ? outline_value(outline, step->work) : ir_long(arena, -1));
}

/* Replaces a STMT_SPLIT by the call that runs it, between stores and loads of what changes. An
 * inspection lasts until the context changes, so in a time loop such a step gets one to itself. */
static void call_step(Outline *outline, const StepCode *code)
{
    Arena *arena = outline->arena;
    Context context = outline->context;
    const Step *step = code->step;
    Stmt *block = ir_block(arena);
    VarList inputs = step_inputs(outline, code);
    bool is_apart = step->inspector && code->repeats;

    if (is_apart) {
        context.pointer = ir_temporary(arena, "own_context", context.pointer->type);
        context_declare(&context, block);
    }
    FOR_EACH (var, inputs)
        if (is_apart || vars_contain(&outline->changing, var))
            ir_append(arena, block, context_store(&context, var));
    ir_append(arena, block, runtime_call(outline, code, &context));
    FOR_EACH (var, code->results)
        ir_append(arena, block, ir_set(arena, var, context_member(&context, var)));
    *code->stmt = *block;
}

void run_call_steps(Outline *outline)
{
    FOR_EACH (code, outline->steps)
        call_step(outline, code_at);
}

void run_print(const Run *run)
{
    Outline *outline = run->outline;
    Arena *arena = outline->arena;
    const Context *context = &outline->context;
    Stmt *body = run->entry;
    VarList computed = ir_declared_vars(arena, body);
    Expr *region = calls_address_of(arena, arena_printf(arena, "%s_region", outline->name));

    FOR_EACH (var, computed)
        if (context_member(context, var))
            ir_append(arena, body, context_store(context, var));
    decline_if(arena, body,
               ir_unary(arena, OP_NOT,
                        RUNTIME_CALL(arena, "parcc_enter", &type_int, region,
                                     ir_var(arena, context->pointer), run->work, run->serial)));
    ir_append(arena, body, outline->body);
    Expr *leave = calls_nullary(arena, "parcc_leave", &type_int);
    if (outline->region->speculative)
        decline_if(arena, body, ir_unary(arena, OP_NOT, leave));
    else
        ir_append(arena, body, ir_eval(arena, leave));
    context_print_run(context, outline->printer, outline->name, body);
}
