/* Expressions, with the parentheses that C needs or compilers ask for, and without the conversions
 * that C would redo. */
#include "IR/printer.h"

#include <inttypes.h>

typedef enum Precedence {
    PREC_COMMA,
    PREC_ASSIGN,
    PREC_SELECT,
    PREC_LOGICAL_OR,
    PREC_LOGICAL_AND,
    PREC_OR,
    PREC_XOR,
    PREC_AND,
    PREC_COMPARE,
    PREC_SHIFT,
    PREC_ADD,
    PREC_MUL,
    PREC_PREFIX,
    PREC_POSTFIX,
} Precedence;

typedef struct Text {
    const char *text;
    Precedence precedence;
} Text;

#define TEXT(printer, precedence, ...)                                                             \
    ((Text){arena_printf((printer)->arena, __VA_ARGS__), precedence})

static const struct {
    const char *text;
    Precedence precedence;
    Precedence operands; /* what an operand needs to go bare, unless it continues a chain */
} operators[] = {
    [OP_NONE] = {""},
    [OP_NEG] = {"-"},
    [OP_NOT] = {"!"},
    [OP_COMPLEMENT] = {"~"},
    [OP_REAL] = {"__real__ "},
    [OP_IMAG] = {"__imag__ "},
    [OP_ADD] = {"+", PREC_ADD, PREC_MUL},
    [OP_SUB] = {"-", PREC_ADD, PREC_MUL},
    [OP_MUL] = {"*", PREC_MUL, PREC_PREFIX},
    [OP_DIV] = {"/", PREC_MUL, PREC_PREFIX},
    [OP_REM] = {"%", PREC_MUL, PREC_PREFIX},
    [OP_SHL] = {"<<", PREC_SHIFT, PREC_PREFIX},
    [OP_SHR] = {">>", PREC_SHIFT, PREC_PREFIX},
    [OP_AND] = {"&", PREC_AND, PREC_PREFIX},
    [OP_OR] = {"|", PREC_OR, PREC_PREFIX},
    [OP_XOR] = {"^", PREC_XOR, PREC_PREFIX},
    [OP_LT] = {"<", PREC_COMPARE, PREC_SHIFT},
    [OP_LE] = {"<=", PREC_COMPARE, PREC_SHIFT},
    [OP_GT] = {">", PREC_COMPARE, PREC_SHIFT},
    [OP_GE] = {">=", PREC_COMPARE, PREC_SHIFT},
    [OP_EQ] = {"==", PREC_COMPARE, PREC_SHIFT},
    [OP_NE] = {"!=", PREC_COMPARE, PREC_SHIFT},
    [OP_LOGICAL_AND] = {"&&", PREC_LOGICAL_AND, PREC_COMPARE},
    [OP_LOGICAL_OR] = {"||", PREC_LOGICAL_OR, PREC_COMPARE},
    [OP_MIN] = {"min"},
    [OP_MAX] = {"max"},
    [OP_FLOOR_DIV] = {"floor_div"},
};

static Text value_text(Printer *printer, const Expr *expr);
static Text node_text(Printer *printer, const Expr *expr);

static const char *bound(Printer *printer, Text text, Precedence least)
{
    return text.precedence >= least ? text.text : arena_printf(printer->arena, "(%s)", text.text);
}

static const char *operand(Printer *printer, const Expr *expr, Precedence least)
{
    return bound(printer, value_text(printer, expr), least);
}

static Text cast_text(Printer *printer, const Type *type, Text text)
{
    if (printer->brief)
        return text;
    return TEXT(printer, PREC_PREFIX, "(%s)%s", print_declarator(printer, type, ""),
                bound(printer, text, PREC_PREFIX));
}

static Text integer_text(Printer *printer, const Type *type, int64_t value)
{
    const Type *literal = type->kind == TYPE_INT && type->size >= type_int.size
                              ? type_integer(type->size, type->is_signed)
                              : &type_int;
    const char *suffix = literal->size == 8 && !printer->brief ? "L" : "";
    Text text;

    if (!literal->is_signed)
        text = TEXT(printer, PREC_POSTFIX, "%" PRIu64 "%s%s", (uint64_t)value,
                    printer->brief ? "" : "U", suffix);
    else if (value == (literal->size == 8 ? INT64_MIN : INT32_MIN))
        text = TEXT(printer, PREC_ADD, "%" PRId64 "%s - 1", value + 1, suffix);
    else
        text =
            TEXT(printer, value < 0 ? PREC_PREFIX : PREC_POSTFIX, "%" PRId64 "%s", value, suffix);
    return type_equal(type, literal) ? text : cast_text(printer, type, text);
}

static bool is_bit_field(const Expr *expr)
{
    return expr->kind == EXPR_MEMBER && expr->field->bits >= 0;
}

static bool is_real(const Type *type)
{
    return type_is_integer(type) || type->kind == TYPE_FLOAT;
}

/* `expr` before a widening that the usual conversions make without a warning, if it ends in one. */
static const Expr *unwidened(Printer *printer, const Expr *expr)
{
    if (expr->kind == EXPR_INT && type_is_integer(expr->type) && expr->integer <= INT32_MAX &&
        expr->integer > (expr->type->is_signed ? INT32_MIN : -1))
        return ir_int(printer->arena, &type_int, expr->integer);
    if (expr->kind != EXPR_CAST || is_bit_field(expr->arg[0]))
        return expr;
    const Type *from = expr->arg[0]->type, *to = expr->type;
    bool loses_sign = to->kind == TYPE_INT && !to->is_signed && type_promoted(from)->is_signed;
    return is_real(from) && is_real(to) && !loses_sign && type_equal(type_common(from, to), to)
               ? expr->arg[0]
               : expr;
}

/* Drops what the usual conversions would restore from two operands of one type. */
static void drop_usual_conversions(Printer *printer, const Expr **left, const Expr **right)
{
    const Type *type = (*left)->type;

    if (!is_real(type) || !type_equal(type, (*right)->type))
        return;
    const Expr *bare_left = unwidened(printer, *left), *bare_right = unwidened(printer, *right);
    if (type_equal(type_common(type, bare_right->type), type))
        *right = bare_right;
    if (type_equal(type_common(bare_left->type, (*right)->type), type))
        *left = bare_left;
}

const char *printer_converted(Printer *printer, const Expr *expr)
{
    return operand(printer, unwidened(printer, expr), PREC_ASSIGN);
}

/* A subscript or a shift count, whose type does not matter. Compilers dislike a char there. */
static Text count_text(Printer *printer, const Expr *expr)
{
    const Expr *bare = unwidened(printer, expr);
    Text text = value_text(printer, bare);
    return type_equal(bare->type, &type_char) ? cast_text(printer, &type_int, text) : text;
}

/* Compilers take a product, a shift or an address for a mistake where a truth value is due. */
static Text truth_text(Printer *printer, const Expr *expr)
{
    if (expr->op == OP_MUL || expr->op == OP_SHL || expr->kind == EXPR_SELECT)
        return TEXT(printer, PREC_COMPARE, "%s != 0", operand(printer, expr, PREC_SHIFT));
    return value_text(printer, expr);
}

const char *printer_condition(Printer *printer, const Expr *expr)
{
    return truth_text(printer, expr).text;
}

static const char *list_text(Printer *printer, const Expr *expr, size_t first)
{
    g_autoptr(GString) list = g_string_new(NULL);

    for (size_t i = first; i < expr->arity; i++) {
        const Expr *item = expr->arg[i];
        bool designates = expr->kind == EXPR_INIT && expr->type->kind == TYPE_RECORD;
        if (designates && !item)
            continue;
        g_string_append(list, list->len > 0 ? ", " : "");
        if (designates)
            g_string_append_printf(list, ".%s = ", expr->type->fields.at[i].name);
        if (!item)
            g_string_append(list, type_is_scalar(expr->type->base) ? "0" : "{}");
        else if (expr->kind == EXPR_INIT)
            g_string_append(list, printer_converted(printer, item));
        else
            g_string_append(list, operand(printer, item, PREC_ASSIGN));
    }
    return arena_printf(printer->arena, "%s", list->str);
}

static Text helper_text(Printer *printer, const Expr *expr)
{
    static const char *const bodies[] = {[OP_MIN] = "a < b ? a : b",
                                         [OP_MAX] = "a > b ? a : b",
                                         [OP_FLOOR_DIV] = "a / b - (a % b != 0 && a < 1)"};
    const char *name = operators[expr->op].text, *type = expr->type->name;

    if (!printer->brief) {
        name = type_equal(expr->type, &type_long)
                   ? arena_printf(printer->arena, "parcc_%s", name)
                   : arena_printf(printer->arena, "parcc_%s_%s", name,
                                  printer_identifier(printer, type));
        printer_define(
            printer, name,
            arena_printf(printer->arena,
                         "__extension__ static __inline__ __attribute__((__always_inline__))\n"
                         "%s %s(%s a, %s b) { return %s; }",
                         type, name, type, type, bodies[expr->op]));
    }
    return TEXT(printer, PREC_POSTFIX, "%s(%s, %s)", name, printer_converted(printer, expr->arg[0]),
                printer_converted(printer, expr->arg[1]));
}

typedef struct Operands {
    Text left, right;
} Operands;

static Operands binary_operands(Printer *printer, const Expr *expr)
{
    const Expr *left = expr->arg[0], *right = expr->arg[1];

    if (expr->op == OP_LOGICAL_AND || expr->op == OP_LOGICAL_OR)
        return (Operands){truth_text(printer, left), truth_text(printer, right)};
    if (expr->op == OP_SHL || expr->op == OP_SHR || left->type->kind == TYPE_POINTER)
        return (Operands){value_text(printer, left), count_text(printer, right)};
    drop_usual_conversions(printer, &left, &right);
    return (Operands){value_text(printer, left), value_text(printer, right)};
}

static Text binary_text(Printer *printer, const Expr *expr)
{
    if (expr->op >= OP_MIN)
        return helper_text(printer, expr);
    Precedence own = operators[expr->op].precedence, least = operators[expr->op].operands;
    Operands operands = binary_operands(printer, expr);
    bool chains = operands.left.precedence == own && own != PREC_COMPARE;

    if (operands.left.text[0] == '!' && own >= PREC_OR)
        operands.left.precedence = PREC_COMMA;
    return TEXT(printer, own, "%s %s %s", bound(printer, operands.left, chains ? own : least),
                operators[expr->op].text, bound(printer, operands.right, least));
}

static Text unary_text(Printer *printer, const Expr *expr)
{
    Text text =
        expr->op == OP_NOT ? truth_text(printer, expr->arg[0]) : value_text(printer, expr->arg[0]);
    return TEXT(printer, PREC_PREFIX, "%s%s", operators[expr->op].text,
                bound(printer, text, text.text[0] == '-' ? PREC_POSTFIX : PREC_PREFIX));
}

/* C has no ?: on vectors. The mask is a variable, as the macro names it twice. */
static Text blend_text(Printer *printer, const Expr *expr)
{
    const char *type = print_declarator(printer, expr->type, "");
    const char *bits = print_declarator(printer, expr->arg[0]->type, "");
    const char *name = arena_printf(printer->arena, "%s_if", type);

    printer_define(
        printer, name,
        arena_printf(printer->arena,
                     "#define %s(m, a, b) \\\n    ((%s)(((%s)(a) & (m)) | ((%s)(b) & ~(m))))", name,
                     type, bits, bits));
    return TEXT(printer, PREC_POSTFIX, "%s(%s)", name, list_text(printer, expr, 0));
}

static Text select_text(Printer *printer, const Expr *expr)
{
    const Expr *yes = expr->arg[1], *no = expr->arg[2];

    if (expr->type->kind == TYPE_VECTOR)
        return blend_text(printer, expr);
    drop_usual_conversions(printer, &yes, &no);
    Text condition = truth_text(printer, expr->arg[0]);
    if (condition.precedence > PREC_COMPARE && condition.precedence < PREC_PREFIX)
        condition.precedence = PREC_COMMA;
    return TEXT(printer, PREC_SELECT, "%s ? %s : %s", bound(printer, condition, PREC_COMPARE),
                operand(printer, yes, PREC_LOGICAL_OR), operand(printer, no, PREC_SELECT));
}

static bool is_dereference(const Expr *expr)
{
    return expr->kind == EXPR_INDEX && expr->arg[0]->type->kind == TYPE_POINTER &&
           ir_is_int(expr->arg[1], 0);
}

static Text explicit_address_text(Printer *printer, const Expr *lvalue)
{
    return TEXT(printer, PREC_PREFIX, "&%s", operand(printer, lvalue, PREC_PREFIX));
}

static Text index_text(Printer *printer, const Expr *expr)
{
    const Expr *pointer = expr->arg[0];
    /* (&a[i][0])[k] may run past the row, which a[i][k] may not. */
    Text base = pointer->kind == EXPR_ADDRESS ? explicit_address_text(printer, pointer->arg[0])
                                              : value_text(printer, pointer);
    if (is_dereference(expr) && base.precedence < PREC_POSTFIX)
        return TEXT(printer, PREC_PREFIX, "*%s", bound(printer, base, PREC_PREFIX));
    return TEXT(printer, PREC_POSTFIX, "%s[%s]", bound(printer, base, PREC_POSTFIX),
                count_text(printer, expr->arg[1]).text);
}

static Text member_text(Printer *printer, const Expr *expr)
{
    const Expr *record = expr->arg[0];
    bool arrow = is_dereference(record);
    return TEXT(printer, PREC_POSTFIX, "%s%s%s",
                operand(printer, arrow ? record->arg[0] : record, PREC_POSTFIX), arrow ? "->" : ".",
                expr->field->name);
}

static Text address_text(Printer *printer, const Expr *lvalue)
{
    if (lvalue->kind == EXPR_INDEX && ir_is_int(lvalue->arg[1], 0))
        return value_text(printer, lvalue->arg[0]);
    return explicit_address_text(printer, lvalue);
}

static Text conversion_text(Printer *printer, const Expr *expr)
{
    const Expr *from = expr->arg[0];
    Text text =
        expr->type->kind == TYPE_BOOL ? truth_text(printer, from) : node_text(printer, from);
    bool to_pointer = expr->type->kind == TYPE_POINTER;

    if (to_pointer != (from->type->kind == TYPE_POINTER) &&
        (to_pointer ? from->type : expr->type)->size < type_long.size &&
        expr->type->kind != TYPE_BOOL)
        text = cast_text(printer, &type_long, text);
    return cast_text(printer, expr->type, text);
}

static Text call_text(Printer *printer, const Expr *expr)
{
    if (!expr->function)
        return TEXT(printer, PREC_POSTFIX, "%s(%s)", operand(printer, expr->arg[0], PREC_POSTFIX),
                    list_text(printer, expr, 1));
    const char *name = expr->function->name, *args = list_text(printer, expr, 0);
    if (g_str_equal(name, "__builtin_convertvector"))
        args =
            arena_printf(printer->arena, "%s, %s", args, print_declarator(printer, expr->type, ""));
    if (printer->brief && g_str_has_prefix(name, "__builtin_"))
        name += sizeof "__builtin_" - 1;
    if (expr->presumed && !printer->brief)
        return TEXT(printer, PREC_POSTFIX, "parcc_granted(%s(%s))", name, args);
    return TEXT(printer, PREC_POSTFIX, "%s(%s)", name, args);
}

static Text vector_text(Printer *printer, const Expr *expr)
{
    const char *type = print_declarator(printer, expr->type, "");
    g_autoptr(GString) lanes = g_string_new("x");

    for (size_t i = 1; i < expr->arity; i++) {
        if (!ir_equal(expr->arg[i], expr->arg[0]))
            return TEXT(printer, PREC_POSTFIX, "((%s){%s})", type, list_text(printer, expr, 0));
        g_string_append(lanes, ", x");
    }
    const char *name = arena_printf(printer->arena, "%s_of", type);
    printer_define(
        printer, name,
        arena_printf(printer->arena, "#define %s(x) ((%s){%s})", name, type, lanes->str));
    return TEXT(printer, PREC_POSTFIX, "%s(%s)", name, printer_converted(printer, expr->arg[0]));
}

/* A bit-field would otherwise be promoted according to its width. */
static Text value_text(Printer *printer, const Expr *expr)
{
    Text text = node_text(printer, expr);
    return is_bit_field(expr) ? cast_text(printer, expr->type, text) : text;
}

static Text node_text(Printer *printer, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_INT:
        return integer_text(printer, expr->type, expr->integer);
    case EXPR_FLOAT:
    case EXPR_STRING:
        return (Text){expr->text, PREC_POSTFIX};
    case EXPR_VAR:
        return (Text){printer_var(printer, expr->var), PREC_POSTFIX};
    case EXPR_FUNCTION: {
        Text name = {expr->function->name, PREC_POSTFIX};
        return expr->function->type ? cast_text(printer, expr->type, name) : name;
    }
    case EXPR_INDEX:
        return index_text(printer, expr);
    case EXPR_MEMBER:
        return member_text(printer, expr);
    case EXPR_ADDRESS:
        return address_text(printer, expr->arg[0]);
    case EXPR_CAST:
        return conversion_text(printer, expr);
    case EXPR_UNARY:
        return unary_text(printer, expr);
    case EXPR_BINARY:
        return binary_text(printer, expr);
    case EXPR_SELECT:
        return select_text(printer, expr);
    case EXPR_CALL:
        return call_text(printer, expr);
    case EXPR_ASSIGN:
        return TEXT(printer, PREC_ASSIGN, "%s %s= %s", node_text(printer, expr->arg[0]).text,
                    operators[expr->op].text, printer_converted(printer, expr->arg[1]));
    case EXPR_POSTFIX:
        return TEXT(printer, PREC_POSTFIX, "%s%s", operand(printer, expr->arg[0], PREC_POSTFIX),
                    expr->op == OP_ADD ? "++" : "--");
    case EXPR_COMMA:
        return TEXT(printer, PREC_COMMA, "%s", list_text(printer, expr, 0));
    case EXPR_INIT:
        if (expr->type->kind == TYPE_VECTOR)
            return vector_text(printer, expr);
        return TEXT(printer, PREC_POSTFIX, "{%s}", list_text(printer, expr, 0));
    case EXPR_BLOCK:
        return (Text){"({...})", PREC_POSTFIX};
    case EXPR_OPAQUE:
        return TEXT(printer, PREC_POSTFIX, "<%s>", expr->text);
    }
    g_assert_not_reached();
}

const char *printer_assignment(Printer *printer, const Expr *target, const Expr *value)
{
    Text left = node_text(printer, target);

    if (value->kind != EXPR_BINARY || value->op > OP_XOR || is_bit_field(target) ||
        !ir_equal(target, value->arg[0]))
        return arena_printf(printer->arena, "%s = %s", left.text,
                            printer_converted(printer, value));
    if ((value->op == OP_ADD || value->op == OP_SUB) && ir_is_int(value->arg[1], 1))
        return arena_printf(printer->arena, "%s%s", bound(printer, left, PREC_POSTFIX),
                            value->op == OP_ADD ? "++" : "--");
    return arena_printf(printer->arena, "%s %s= %s", left.text, operators[value->op].text,
                        binary_operands(printer, value).right.text);
}

const char *print_expr(Printer *printer, const Expr *expr)
{
    return operand(printer, expr, PREC_ASSIGN);
}

const char *print_brief(Arena *arena, const Expr *expr)
{
    Printer *printer = printer_new(arena);
    printer->brief = true;
    const char *text = print_expr(printer, expr);
    printer_finish(printer);
    return text;
}
