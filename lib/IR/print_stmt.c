/* Statements, functions, and the names of their variables. A function is printed under
 * __extension__, so its body may use C99 and GNU C whatever the -std. */
#include "IR/printer.h"
#include "IR/query.h"

typedef enum Use { USE_NONE, USE_WRITTEN, USE_READ } Use;

static Use use_of(const Printer *printer, const Var *var)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(printer->uses, var));
}

static void note_use(Printer *printer, const Var *var, Use use)
{
    if (var && use > use_of(printer, var))
        g_hash_table_insert(printer->uses, (Var *)var, GINT_TO_POINTER(use));
}

typedef struct Reader {
    Printer *printer;
    const Var *target; /* a variable is not used by feeding only itself */
} Reader;

static bool note_read(Expr *expr, void *data)
{
    const Reader *reader = data;
    if (expr->kind == EXPR_VAR)
        note_use(reader->printer, expr->var, expr->var == reader->target ? USE_WRITTEN : USE_READ);
    if ((expr->kind == EXPR_CALL || expr->kind == EXPR_FUNCTION) && expr->function)
        g_hash_table_add(reader->printer->visible, (char *)expr->function->name);
    return true;
}

static bool note_uses(Stmt *stmt, void *printer)
{
    Reader reader = {printer, stmt->kind == STMT_ASSIGN ? ir_root_var(stmt->target) : NULL};

    ir_walk_expr(stmt->target, note_read, &reader);
    ir_walk_expr(stmt->expr, note_read, &reader);
    if (stmt->kind == STMT_GOTO)
        note_use(printer, stmt->var, USE_READ);
    return true;
}

static bool is_taken(const Printer *printer, const char *name)
{
    /* What is a keyword or a macro under some -std only, or is likely to name a temporary. */
    static const char *const reserved[] = {
        "alignas",  "alignof", "asm",   "bool",    "break",    "case",   "constexpr",
        "continue", "default", "do",    "else",    "false",    "for",    "goto",
        "if",       "inline",  "linux", "nullptr", "restrict", "return", "switch",
        "true",     "typeof",  "unix",  "while",   NULL};
    return g_hash_table_contains(printer->visible, name) || g_strv_contains(reserved, name);
}

/* Gives `var` its own name, numbered if that is visible already. */
static const char *declare(Printer *printer, const Var *var)
{
    const char *stem = printer_identifier(printer, var->name && *var->name ? var->name : "t");
    const char *name = stem;

    for (int number = 2; is_taken(printer, name); number++)
        name = arena_printf(printer->arena, "%s_%d", stem, number);
    g_hash_table_add(printer->visible, (char *)name);
    g_hash_table_insert(printer->names, (Var *)var, (char *)name);
    return name;
}

const char *printer_var(Printer *printer, const Var *var)
{
    const char *name = g_hash_table_lookup(printer->names, var);
    return name ? name : var->name;
}

/* Labels keep their names to the end of the function. */
static const char *label_name(Printer *printer, const Var *label)
{
    const char *name = g_hash_table_lookup(printer->names, label);
    return name ? name : declare(printer, label);
}

static const char *declaration(Printer *printer, const Var *var)
{
    const char *name = declare(printer, var);
    if (var->is_restrict && type_is_data_pointer(var->type))
        name = arena_printf(printer->arena, "__restrict__ %s", name);
    return arena_printf(printer->arena, "%s%s", print_declarator(printer, var->type, name),
                        use_of(printer, var) == USE_READ ? "" : " __attribute__((__unused__))");
}

/* For `(T *)stack(bytes)`, declares an array of T and returns its address. */
static const Expr *with_storage(Printer *printer, const Expr *value)
{
    const Expr *call = value->kind == EXPR_CAST ? value->arg[0] : value;
    if (call->kind != EXPR_CALL || !call->function || call->function->builtin != BUILTIN_STACK)
        return value;

    Arena *arena = printer->arena;
    const Type *element = value->type->base->size > 0 ? value->type->base : &type_char;
    Var *storage = ir_temporary(arena, "storage", type_pointer(arena, element));
    Expr *whole = ir_binary(arena, OP_DIV, call->arg[0], ir_long(arena, element->size));
    const char *length = print_expr(printer, ir_binary(arena, OP_ADD, whole, ir_long(arena, 1)));
    print_line(printer, "%s __attribute__((__aligned__));",
               print_declarator(printer, element,
                                arena_printf(arena, "%s[%s]", declare(printer, storage), length)));
    return ir_cast(arena, value->type, ir_var(arena, storage));
}

static void print_declaration(Printer *printer, const Var *var, const Expr *init)
{
    bool is_static = var->storage != STORAGE_AUTO && !type_is_scalar(var->type);

    if (is_static && !init)
        init = var->init;
    if (!init && use_of(printer, var) == USE_NONE)
        return;
    const char *value = init ? printer_converted(printer, with_storage(printer, init)) : "";
    print_line(printer, "%s%s%s%s;", is_static ? "static " : "", declaration(printer, var),
               init ? " = " : "", value);
}

/* `stmt` as an expression for the head of a for loop, or NULL if it cannot be one. */
static const char *clause(Printer *printer, const Stmt *stmt)
{
    if (!stmt)
        return "";
    if (stmt->kind == STMT_ASSIGN)
        return printer_assignment(printer, stmt->target, stmt->expr);
    if (stmt->kind == STMT_EXPR)
        return print_expr(printer, stmt->expr);
    if (stmt->kind != STMT_BLOCK)
        return NULL;

    const char *list = "";
    FOR_EACH (child, stmt->list) {
        const char *item = clause(printer, child);
        if (!item)
            return NULL;
        list = arena_printf(printer->arena, "%s%s%s", list, *list && *item ? ", " : "", item);
    }
    return list;
}

static void print_one(Printer *printer, const Stmt *stmt);
static void print_inside(Printer *printer, const Stmt *stmt);

static bool find_branch(Expr *expr, void *found)
{
    *(bool *)found |= ir_branches(expr);
    return true;
}

static bool calls_runtime(const Expr *value)
{
    return value && (value->kind == EXPR_CAST ? calls_runtime(value->arg[0])
                                              : ir_calls(value, BUILTIN_RUNTIME));
}

/* What `independent` does not vouch for: the loop's own arrays, and appends to the log. */
static bool find_reused_memory(Stmt *stmt, void *found)
{
    *(bool *)found |= stmt->kind == STMT_LOOP || stmt->kind == STMT_EXPR || stmt->ordered ||
                      (stmt->kind == STMT_DECL && stmt->var->storage == STORAGE_AUTO &&
                       !type_is_scalar(stmt->var->type)) ||
                      ir_is_logged(stmt) || calls_runtime(stmt->expr);
    return true;
}

/* For gcc alone: clang's hints would also license it to regroup floating-point sums. */
static void print_independence(Printer *printer, const Stmt *loop)
{
    bool unfit = !loop->independent || !loop->expr;

    ir_walk_expr(loop->expr, find_branch, &unfit);
    ir_walk(loop->body, find_reused_memory, &unfit);
    if (!unfit)
        print_line(printer, "%s",
                   printer_define(printer, "PARCC_INDEPENDENT",
                                  "#ifdef __clang__\n"
                                  "#define PARCC_INDEPENDENT\n"
                                  "#else\n"
                                  "#define PARCC_INDEPENDENT _Pragma(\"GCC ivdep\")\n"
                                  "#endif"));
}

static void print_note(Printer *printer, const Stmt *loop)
{
    if (loop->source)
        print_line(printer, "/* line %u%s%s */", loop->source->location.line,
                   loop->text ? ", " : "", loop->text ? loop->text : "");
    else if (loop->text)
        print_line(printer, "/* %s */", loop->text);
}

static void print_loop(Printer *printer, const Stmt *loop, const Stmt *init)
{
    const char *first = clause(printer, init);
    if (!first || loop->tests_last) {
        print_one(printer, init);
        first = "";
    }
    const char *test = loop->expr ? printer_condition(printer, loop->expr) : "";
    const char *step = clause(printer, loop->other);

    print_note(printer, loop);
    if (loop->tests_last && step && !*step) {
        print_line(printer, "do {");
        print_inside(printer, loop->body);
        print_line(printer, "} while (%s);", *test ? test : "1");
        return;
    }
    if (loop->tests_last || !step) {
        /* The step goes at the top, where `continue` still reaches it. */
        const char *again = declare(printer, ir_temporary(printer->arena, "again", &type_int));
        print_line(printer, "int %s;", again);
        print_line(printer, "for (%s%s%s = 0;; %s = 1) {", first, *first ? ", " : "", again, again);
        print_line(printer, "if (%s) {", again);
        print_inside(printer, loop->other);
        print_line(printer, "}");
        if (*test)
            print_line(printer, "if (%s%s!(%s)) break;", loop->tests_last ? again : "",
                       loop->tests_last ? " && " : "", test);
    } else if (!*first && !*step && *test) {
        print_line(printer, "while (%s) {", test);
    } else {
        print_independence(printer, loop);
        print_line(printer, "for (%s; %s; %s) {", first, test, step);
    }
    print_inside(printer, loop->body);
    print_line(printer, "}");
}

static const Stmt *sole(const Stmt *stmt)
{
    while (stmt && stmt->kind == STMT_BLOCK && stmt->list.count <= 1)
        stmt = stmt->list.count ? stmt->list.at[0] : NULL;
    return stmt;
}

static void print_if(Printer *printer, const Stmt *stmt)
{
    const char *keyword = "if";

    print_note(printer, stmt);

    for (; stmt && stmt->kind == STMT_IF; stmt = sole(stmt->other), keyword = "} else if") {
        print_line(printer, "%s (%s) {", keyword, printer_condition(printer, stmt->expr));
        print_inside(printer, stmt->body);
    }
    if (stmt) {
        print_line(printer, "} else {");
        print_inside(printer, stmt);
    }
    print_line(printer, "}");
}

static void print_case(Printer *printer, const Stmt *stmt)
{
    if (!stmt->expr)
        print_line(printer, "default:;");
    else
        print_line(printer, "case %s%s%s:;", print_expr(printer, stmt->expr),
                   stmt->target ? " ... " : "",
                   stmt->target ? print_expr(printer, stmt->target) : "");
}

static void print_one(Printer *printer, const Stmt *stmt)
{
    if (!stmt)
        return;
    switch (stmt->kind) {
    case STMT_BLOCK:
    case STMT_SWITCH:
        if (stmt->kind == STMT_SWITCH)
            print_line(printer, "switch (%s)", print_expr(printer, stmt->expr));
        print_line(printer, "{");
        print_inside(printer, stmt->kind == STMT_SWITCH ? stmt->body : stmt);
        print_line(printer, "}");
        break;
    case STMT_DECL:
        print_declaration(printer, stmt->var, stmt->expr);
        break;
    case STMT_EXPR:
        print_line(printer, "%s;", print_expr(printer, stmt->expr));
        break;
    case STMT_ASSIGN:
        print_line(printer, "%s;",
                   printer_assignment(printer, stmt->target, with_storage(printer, stmt->expr)));
        break;
    case STMT_IF:
        print_if(printer, stmt);
        break;
    case STMT_LOOP:
        print_loop(printer, stmt, stmt->init);
        break;
    case STMT_BREAK:
    case STMT_CONTINUE:
        print_line(printer, "%s;", stmt->kind == STMT_BREAK ? "break" : "continue");
        break;
    case STMT_LABEL:
        if (use_of(printer, stmt->var) != USE_NONE)
            print_line(printer, "%s:;", label_name(printer, stmt->var));
        break;
    case STMT_GOTO:
        print_line(printer, "goto %s;", label_name(printer, stmt->var));
        break;
    case STMT_RETURN:
        print_line(printer, "return%s%s;", stmt->expr ? " " : "",
                   stmt->expr ? printer_converted(printer, stmt->expr) : "");
        break;
    case STMT_CASE:
        print_case(printer, stmt);
        break;
    case STMT_OPAQUE:
        print_line(printer, "<%s>;", stmt->text);
        break;
    case STMT_SPLIT: /* CodeGen has made it a call */
        g_assert_not_reached();
    }
}

static bool sets_counter(const Stmt *stmt, const Stmt *loop)
{
    return loop && loop->kind == STMT_LOOP && !loop->init && stmt->kind == STMT_ASSIGN &&
           stmt->target->kind == EXPR_VAR && type_is_integer(stmt->target->type) &&
           ir_mentions(loop->expr, stmt->target->var) &&
           ir_stmt_mentions(loop->other, stmt->target->var);
}

static bool initializes(const Stmt *stmt, const Stmt *decl)
{
    return stmt && decl->kind == STMT_DECL && !decl->expr && stmt->kind == STMT_ASSIGN &&
           stmt->target->kind == EXPR_VAR && stmt->target->var == decl->var &&
           !ir_mentions(stmt->expr, decl->var);
}

static bool declares(const Stmt *block)
{
    FOR_EACH (child, block->list)
        if (child->kind == STMT_DECL ||
            (child->kind == STMT_ASSIGN && child->target->type->kind == TYPE_POINTER))
            return true;
    return false;
}

static const Stmt *item(const Stmt *block, size_t index)
{
    return index < block->list.count ? block->list.at[index] : NULL;
}

/* Prints the contents of a block, joining an assignment to its declaration or its loop. */
static void print_inside(Printer *printer, const Stmt *stmt)
{
    stmt = sole(stmt);
    if (!stmt || stmt->kind != STMT_BLOCK) {
        print_one(printer, stmt);
        return;
    }
    for (size_t i = 0; i < stmt->list.count; i++) {
        const Stmt *child = item(stmt, i), *next = item(stmt, i + 1);
        if (sets_counter(child, next))
            print_loop(printer, item(stmt, ++i), child);
        else if (initializes(next, child) && !sets_counter(next, item(stmt, i + 2)))
            print_declaration(printer, child->var, item(stmt, ++i)->expr);
        else if (child->kind == STMT_BLOCK && !declares(child))
            print_inside(printer, child);
        else
            print_one(printer, child);
    }
    FOR_EACH (child, stmt->list)
        if (child->kind == STMT_DECL && g_hash_table_contains(printer->names, child->var))
            g_hash_table_remove(printer->visible, printer_var(printer, child->var));
}

/* Variables from outside keep their names, so nothing inside may take them. */
static void survey(Printer *printer, const Stmt *stmt, const VarList *params)
{
    VarList outer = ir_free_vars(printer->arena, (Stmt *)stmt);
    FOR_EACH (var, outer)
        if (!vars_contain(params, var))
            g_hash_table_add(printer->visible, (char *)printer_var(printer, var));
    ir_walk((Stmt *)stmt, note_uses, printer);
}

void print_stmt(Printer *printer, const Stmt *stmt)
{
    survey(printer, stmt, &(VarList){0});
    if (stmt->kind == STMT_DECL)
        note_use(printer, stmt->var, USE_READ);
    print_one(printer, stmt);
}

static void forget_names(Printer *printer)
{
    g_hash_table_remove_all(printer->names);
    g_hash_table_remove_all(printer->visible);
    g_hash_table_remove_all(printer->uses);
}

void print_function(Printer *printer, const Function *function, const char *attributes)
{
    const char *params = "";

    forget_names(printer);
    survey(printer, function->body, &function->params);
    FOR_EACH (param, function->params)
        params = arena_printf(printer->arena, "%s%s%s", params, *params ? ", " : "",
                              declaration(printer, param));
    const char *head =
        arena_printf(printer->arena, "%s(%s)", function->name, *params ? params : "void");
    print_line(printer, "__extension__ static %s%s%s%s", attributes, *attributes ? " " : "",
               print_declarator(printer, function->result, head), function->body ? "" : ";");
    if (function->body) {
        print_line(printer, "{");
        print_inside(printer, function->body);
        print_line(printer, "}");
        print_line(printer, "%s", "");
    }
    forget_names(printer);
}
