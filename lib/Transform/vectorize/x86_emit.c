/* Emits single instructions. They are inline assembly, which needs no header and is spelled alike
 * in gcc and clang. */
#include "IR/print.h"
#include "Transform/vectorize/x86.h"

const char vectorize_macros[] =
    "#define PARCC_UNARY(op, r, a) __asm__(op \" {%1, %0|%0, %1}\" : \"=v\"(r) : \"v\"(a))\n"
    "#define PARCC_BINARY(op, r, a, b) \\\n"
    "    __asm__(op \" {%2, %1, %0|%0, %1, %2}\" : \"=v\"(r) : \"v\"(a), \"v\"(b))\n"
    "#define PARCC_ROUND(op, r, a, mode) \\\n"
    "    __asm__(op \" {%2, %1, %0|%0, %1, %2}\" : \"=v\"(r) : \"v\"(a), \"i\"(mode))\n"
    "#define PARCC_LOAD(op, r, m) __asm__(op \" {%1, %0|%0, %1}\" : \"=v\"(r) : \"m\"(m))\n"
    "#define PARCC_SIGNS(op, r, a) __asm__(op \" {%1, %0|%0, %1}\" : \"=r\"(r) : \"x\"(a))\n"
    "#define PARCC_LOAD_IF(op, r, m, a) \\\n"
    "    __asm__(op \" {%1, %2, %0|%0, %2, %1}\" : \"=x\"(r) : \"m\"(m), \"x\"(a))\n"
    "#define PARCC_STORE_IF(op, m, a, b) \\\n"
    "    __asm__(op \" {%1, %2, %0|%0, %2, %1}\" : \"+m\"(m) : \"x\"(a), \"x\"(b))\n"
    "#define PARCC_SIGNS_K(op, k, a) __asm__(op \" {%1, %0|%0, %1}\" : \"=k\"(k) : \"v\"(a))\n"
    "#define PARCC_LOAD_IF_K(op, r, m, k) \\\n"
    "    __asm__(op \" {%1, %0%{%2%}%{z%}|%0%{%2%}%{z%}, %1}\" : \"=v\"(r) : \"m\"(m), \"Yk\"(k))\n"
    "#define PARCC_STORE_IF_K(op, m, a, k) \\\n"
    "    __asm__(op \" {%1, %0%{%2%}|%0%{%2%}, %1}\" : \"+m\"(m) : \"v\"(a), \"Yk\"(k))";

Expr *x86_declared(Lowering *l, Var *var, Expr *value)
{
    ir_append(l->arena, l->out, ir_decl(l->arena, var, value));
    return ir_var(l->arena, var);
}

Expr *x86_named(Lowering *l, Expr *value)
{
    return value->kind == EXPR_VAR
               ? value
               : x86_declared(l, ir_temporary(l->arena, "t", value->type), value);
}

Expr *x86_instruction(Lowering *l, const char *macro, const char *op, Expr *result, Expr *a,
                      Expr *b)
{
    Arena *arena = l->arena;
    Expr *text = NEW(arena, Expr, .kind = EXPR_STRING, .type = type_array(arena, &type_char, -1),
                     .text = print_string_literal(arena, op));
    Function *function = ir_builtin(arena, macro, BUILTIN_RUNTIME, &type_void);

    ir_append(arena, l->out,
              ir_eval(arena, ir_call(arena, function, b ? 4 : 3, (Expr *[]){text, result, a, b})));
    return ir_clone_expr(arena, result);
}

Expr *x86_compute(Lowering *l, const char *macro, const char *op, const Type *type, Expr *a,
                  Expr *b)
{
    return x86_instruction(l, macro, op, x86_declared(l, ir_temporary(l->arena, "t", type), NULL),
                           a, b);
}

char x86_letter(const Type *element)
{
    return " bw d   q"[element->size];
}

const char *x86_suffixed(Lowering *l, const char *stem, const Type *element)
{
    return arena_printf(l->arena, "%s%s", stem, element->size == 8 ? "pd" : "ps");
}

Expr *x86_shuffle(Lowering *l, Expr *a, Expr *b, const int64_t *picks, int64_t count)
{
    Expr *args[2 + LANES_LIMIT] = {a, b};
    const Type *type = type_vector(l->arena, a->type->base, count);

    for (int64_t i = 0; i < count; i++)
        args[2 + i] = ir_int(l->arena, &type_int, picks[i]);
    return ir_call(l->arena, ir_builtin(l->arena, "__builtin_shufflevector", BUILTIN_PURE, type),
                   (size_t)(2 + count), args);
}

Expr *x86_converted(Lowering *l, const Type *type, Expr *vector)
{
    return IR_CALL(l->arena, ir_builtin(l->arena, "__builtin_convertvector", BUILTIN_PURE, type),
                   vector);
}

Expr *x86_signs(Lowering *l, Expr *mask)
{
    const Type *element = mask->type->base;
    if (!l->isa->has_mask_registers)
        return x86_compute(l, "PARCC_SIGNS", x86_suffixed(l, "vmovmsk", element),
                           type_integer(4, false), mask, NULL);
    return x86_compute(l, "PARCC_SIGNS_K", arena_printf(l->arena, "vpmov%c2m", x86_letter(element)),
                       type_integer(2, false), mask, NULL);
}
