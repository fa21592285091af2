/* Output of numbers and string literals, which rank 0 can repeat in order for other ranks. The
 * runtime declares each function under a name that needs no header. */
#include "Frontend/normal/lower.h"

typedef struct Output {
    const char *name;
    size_t arity;       /* the least, if there is a format */
    int stream, format; /* which argument each is, or -1 */
} Output;

static const Output *find_output(const Expr *call)
{
    static const Output outputs[] = {
        {"printf", 1, -1, 0}, {"fprintf", 2, 0, 1}, {"puts", 1, -1, -1}, {"putchar", 1, -1, -1},
        {"fputs", 2, 1, -1},  {"fputc", 2, 1, -1},  {"putc", 2, 1, -1},  {"fflush", 1, 0, -1},
    };
    for (size_t k = 0; k < G_N_ELEMENTS(outputs); k++) {
        const Output *output = &outputs[k];
        if (g_str_equal(output->name, call->function->name))
            return call->arity == output->arity ||
                           (output->format >= 0 && call->arity > output->arity)
                       ? output
                       : NULL;
    }
    return NULL;
}

bool output_is_call(const Expr *call)
{
    return call->function && !call->function->body && find_output(call);
}

static const Expr *literal_in(const Expr *pointer)
{
    pointer = tree_uncast(pointer);
    bool is_first = pointer->kind == EXPR_ADDRESS && pointer->arg[0]->kind == EXPR_INDEX &&
                    ir_is_int(pointer->arg[0]->arg[1], 0);
    return is_first && pointer->arg[0]->arg[0]->kind == EXPR_STRING ? pointer->arg[0]->arg[0]
                                                                    : NULL;
}

bool output_is_literal(const Expr *pointer)
{
    return literal_in(pointer) != NULL;
}

/* %n stores and %m reads errno. */
bool output_is_plain_format(const Expr *pointer)
{
    const Expr *literal = literal_in(pointer);
    return literal && !format_converts(literal->text, "nm");
}

static bool is_repeatable(const Output *output, const Expr *arg, int index)
{
    if (index == output->stream)
        return arg->kind == EXPR_VAR && arg->var->spelling && arg->type->kind == TYPE_POINTER;
    if (index == output->format)
        return output_is_plain_format(arg);
    return literal_in(arg) || (type_is_scalar(arg->type) && arg->type->kind != TYPE_POINTER);
}

/* printf("%s", c ? "yes" : "no") becomes an if. */
static void branch_on(Lower *l, const Expr *call, size_t index)
{
    const Expr *select = tree_uncast(call->arg[index]);
    Lower arms[] = {lower_aside(l), lower_aside(l)};
    for (size_t k = 0; k < 2; k++) {
        Expr *copy = ir_clone_expr(l->arena, call);
        copy->arg[index] = select->arg[k + 1];
        l->job->size += tree_size(copy);
        lower_output(&arms[k], copy);
    }
    lower_emit(l, ir_if(l->arena, select->arg[0], arms[0].out, arms[1].out));
}

static bool is_changing_stream(const Lower *l, const Output *output, const Expr *arg, int index)
{
    return index == output->stream && vars_contain(&l->frame->modified, arg->var);
}

void lower_output(Lower *l, Expr *call)
{
    const Output *output = find_output(call);
    bool on_host = host_can_call(l, call);
    for (size_t i = 0; i < call->arity && !lower_failed(l); i++) {
        if (is_repeatable(output, call->arg[i], (int)i) &&
            !(on_host && is_changing_stream(l, output, call->arg[i], (int)i)))
            continue;
        if (tree_uncast(call->arg[i])->kind == EXPR_SELECT && l->job->size < LOWER_MAX_SIZE)
            branch_on(l, call, i);
        else if (on_host)
            host_call(l, call, false);
        else
            lower_refuse(l, REASON_CALL, call, output->name);
        return;
    }
    if (output->stream >= 0)
        PUSH(l->arena, l->job->fixed_pointers, call->arg[output->stream]);
    call->function = ir_builtin(l->arena, arena_printf(l->arena, "parcc_%s", output->name),
                                BUILTIN_PRINT, &type_int);
    lower_emit(l, ir_eval(l->arena, call));
}
