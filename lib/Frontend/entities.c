/* Variables and functions: one IR object for all the declarations of each, and what is known of
 * who can reach it. */
#include "Frontend/parser.h"

#include <string.h>

static bool is_external(CXCursor declaration)
{
    return clang_getCursorLinkage(declaration) == CXLinkage_External;
}

/* Code that the IR does not show may do anything with `var`. */
static void expose(Var *var)
{
    var->escapes = true;
    var->observers++;
}

static void hide(Parser *parser, Var *var, const char *kind)
{
    expose(var);
    g_hash_table_insert(parser->hidden, var,
                        arena_printf(parser->arena, "%s '%s'", kind, var->name));
}

/* Another file may then define it otherwise. */
static bool is_weak(Parser *parser, CXCursor declaration, const char *name)
{
    return cursor_has_attribute(parser, declaration, "weak") ||
           strings_contain(&parser->weak_names, name);
}

static void read_var_attributes(Parser *parser, CXCursor declaration, Var *var)
{
    if (clang_getCursorTLSKind(declaration) != CXTLS_None ||
        (parser->has_thread_privates && var->storage != STORAGE_AUTO))
        hide(parser, var, "thread-local");
    if (cursor_has_attribute(parser, declaration, "cleanup used section"))
        expose(var);
    if (is_weak(parser, declaration, var->name))
        hide(parser, var, "weak symbol");
    if (cursor_has_attribute(parser, declaration, "alias weakref asm")) {
        hide(parser, var, "the alias");
        parser->has_aliases = true;
    }
}

Var *parse_var(Parser *parser, CXCursor declaration)
{
    Var *var = cursor_lookup(parser, declaration);
    if (var)
        return var;
    CXType source = clang_getCanonicalType(clang_getCursorType(declaration));
    bool is_parameter = declaration.kind == CXCursor_ParmDecl;
    bool is_static = clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1;

    var =
        ir_temporary(parser->arena, cursor_name(parser, declaration),
                     is_parameter ? parse_value_type(parser, source) : parse_type(parser, source));
    var->spelling = var->name;
    var->location = cursor_location(parser, declaration);
    var->storage = is_static ? STORAGE_STATIC_LOCAL : STORAGE_AUTO;
    var->escapes = is_external(declaration);
    var->is_const = clang_isConstQualifiedType(source) && !clang_isVolatileQualifiedType(source) &&
                    !(parse_is_array(source) && var->type->kind == TYPE_POINTER);
    var->observers = var->escapes; /* by other files, unless settle_externals finds none */
    var->is_register = clang_Cursor_getStorageClass(declaration) == CX_SC_Register;
    if (macros_redefine(parser, var->name))
        hide(parser, var, "the macro and variable");
    read_var_attributes(parser, declaration, var);
    cursor_bind(parser, declaration, var);
    return var;
}

Var *parse_local_named(Parser *parser, const char *name)
{
    for (size_t k = parser->scope.count; k-- > 0;)
        if (strcmp(parser->scope.at[k]->name, name) == 0)
            return parser->scope.at[k];
    return NULL;
}

static void note_library_use(Arena *arena, Unit *unit, CXCursor declaration, const char *name)
{
    bool is_foreign = !cursor_in_system_header(clang_getCanonicalCursor(declaration)) &&
                      !g_str_has_prefix(name, "__builtin_");
    if (is_foreign)
        PUSH(arena, unit->undefined, name);
    if (words_contain("__errno_location perror err verr warn vwarn syslog", name))
        unit->reads_errno = true;
    if (words_contain("fetestexcept fegetexceptflag feenableexcept fegetenv feholdexcept "
                      "feupdateenv _mm_getcsr __builtin_ia32_stmxcsr",
                      name))
        unit->reads_fenv = true;
    if (words_contain("pthread_create thrd_create clone", name))
        unit->starts_threads = true;
    if (words_contain("setlocale uselocale lcong48", name))
        unit->configures_library = true;
    if (words_contain(
            "initstate setstate fmemopen open_memstream fopencookie register_printf_function "
            "register_printf_specifier",
            name))
        unit->lends_memory = true;
}

static void declare_undefined(Parser *parser, CXCursor declaration, Function *function)
{
    bool is_renamed = !cursor_in_system_header(declaration) &&
                      cursor_has_attribute(parser, declaration, "asm alias ifunc weakref");
    if (is_renamed || !parse_builtin(parser->arena, function, clang_getCursorType(declaration)))
        note_library_use(parser->arena, parser->unit, declaration, function->name);
}

Function *parse_function(Parser *parser, CXCursor declaration)
{
    Function *function = cursor_lookup(parser, declaration);
    if (function)
        return function;
    CXCursor definition = clang_getCursorDefinition(declaration);
    bool is_defined = !clang_Cursor_isNull(definition);
    if (is_defined)
        declaration = definition;

    function = NEW(parser->arena, Function, .name = cursor_name(parser, declaration),
                   .type = parse_type(parser, clang_getCursorType(declaration)),
                   .result = parse_value_type(parser, clang_getCursorResultType(declaration)),
                   .location = cursor_location(parser, declaration));
    function->is_at_file_scope =
        clang_getCursorLexicalParent(declaration).kind == CXCursor_TranslationUnit &&
        !g_str_has_prefix(function->name, "__builtin_");
    cursor_bind(parser, declaration, function);
    if (!is_defined) {
        declare_undefined(parser, declaration, function);
        return function;
    }
    for (int k = 0; k < clang_Cursor_getNumArguments(definition); k++)
        PUSH(parser->arena, function->params,
             parse_var(parser, clang_Cursor_getArgument(definition, (unsigned)k)));
    function->address_taken =
        cursor_has_attribute(parser, definition, "constructor destructor used");
    if (cursor_in_system_header(definition))
        PUSH(parser->scratch, parser->pending_functions, definition);
    return function;
}

static enum CXChildVisitResult note_mention(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Parser *parser = data;
    (void)parent;
    switch (cursor.kind) {
    case CXCursor_DeclRefExpr: {
        CXCursor target = clang_getCursorReferenced(cursor);
        if (target.kind == CXCursor_FunctionDecl)
            parse_function(parser, target)->address_taken = true;
        else if (target.kind == CXCursor_VarDecl || target.kind == CXCursor_ParmDecl)
            expose(parse_var(parser, target));
        break;
    }
    case CXCursor_LabelRef:
    case CXCursor_LabelStmt:
    case CXCursor_CaseStmt:
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
    case CXCursor_IndirectGotoStmt:
        /* As after setjmp, control may arrive by an edge that the IR does not show. */
        if (parser->function)
            parser->function->returns_twice = true;
        break;
    default:
        break;
    }
    return CXChildVisit_Recurse;
}

/* Accounts for whatever code that is left out of the IR could do with the names in it. */
void parse_mentions(Parser *parser, CXCursor cursor)
{
    note_mention(cursor, cursor, parser);
    clang_visitChildren(cursor, note_mention, parser);
}

static bool note_address(Expr *expr, void *data)
{
    (void)data;
    Var *root = expr->kind == EXPR_ADDRESS ? ir_root_var(expr->arg[0]) : NULL;
    if (root)
        root->escapes = true;
    if (expr->kind == EXPR_FUNCTION)
        expr->function->address_taken = true;
    return true;
}

static bool note_static_address(Expr *expr, void *data)
{
    if (expr->kind == EXPR_VAR)
        expr->var->observers++;
    return note_address(expr, data);
}

static void enter(Parser *parser, CXCursor declaration, Function *function)
{
    parser->declaration = declaration;
    parser->ranges = RANGES_UNKNOWN;
    parser->function = function;
    parser->lengths.count = parser->labels.count = parser->scope.count = 0;
}

static void bind_parameter(Parser *parser, CXCursor parameter, Stmt *body)
{
    Var *var = parse_var(parser, parameter);
    if (!parse_declared_lengths(parser, parameter, var, body))
        parse_mentions(parser, parameter);
}

static void define_function(Parser *parser, CXCursor definition)
{
    Function *function = parse_function(parser, definition);
    CursorList children = cursor_children(parser, definition);

    enter(parser, definition, function);
    pragmas_pass_construct(parser, cursor_start(definition));
    PUSH(parser->arena, parser->unit->functions, function);
    if (children.count == 0 || children.at[children.count - 1].kind != CXCursor_CompoundStmt ||
        is_weak(parser, definition, function->name) ||
        cursor_has_attribute(parser, definition, "naked")) {
        parse_mentions(parser, definition);
        return;
    }
    function->body = ir_block(parser->arena);
    for (unsigned k = 0; k < function->params.count; k++)
        bind_parameter(parser, clang_Cursor_getArgument(definition, k), function->body);
    Stmt *block = parse_block(parser, children.at[children.count - 1]);
    FOR_EACH (stmt, block->list)
        ir_append(parser->arena, function->body, stmt);
    ir_walk_exprs(function->body, note_address, NULL);
}

/* Converts the initializer of a variable with static storage, and keeps it if it is final. */
void parse_static_initializer(Parser *parser, CXCursor declaration)
{
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
    if (clang_Cursor_isNull(initializer))
        return;
    Var *var = parse_var(parser, declaration);
    Expr *value = parse_initializer(parser, initializer, clang_getCursorType(declaration));
    ir_walk_expr(value, note_static_address, NULL);
    if (var->type->kind == TYPE_POINTER && !ir_is_int(value, 0))
        var->observers++;
    constants_propose(parser, var, value);
    if (var->is_const && !parse_has_opaque(value))
        var->init = value;
}

/* A later declaration may complete the type or add attributes. */
static void declare_global(Parser *parser, CXCursor declaration, GHashTable *defined)
{
    Var *var = parse_var(parser, declaration);
    var->storage = STORAGE_GLOBAL;
    if (var->type->size < 0)
        var->type = parse_type(parser, clang_getCursorType(declaration));
    read_var_attributes(parser, declaration, var);
    /* `int a[];` has one element, but only once the file has ended. */
    CXType written = clang_getCursorType(declaration);
    if (written.kind == CXType_ConstantArray && clang_getArraySize(written) == 1 &&
        cursor_operands(parser, declaration).count == 0)
        hide(parser, var, "the incomplete array");
    bool defines = clang_isCursorDefinition(declaration) ||
                   clang_Cursor_getStorageClass(declaration) != CX_SC_Extern;
    if (defines && var->type->size >= 0 && !g_hash_table_contains(parser->hidden, var) &&
        !clang_isVolatileQualifiedType(clang_getCanonicalType(written)) &&
        g_hash_table_add(defined, var))
        PUSH(parser->arena, parser->unit->globals, var);
}

/* Other files can use external names, unless this one has main and calls none of them. */
static void settle_externals(Parser *parser)
{
    Unit *unit = parser->unit;
    bool is_alone = unit->is_alone = unit->has_main && unit->undefined.count == 0;
    g_autoptr(GHashTable) externals = g_hash_table_new(g_str_hash, g_str_equal);

    FOR_EACH (name, unit->externals)
        g_hash_table_add(externals, (void *)name);
    FOR_EACH (global, unit->globals) {
        global->observers -= is_alone && g_hash_table_contains(externals, global->name);
        if (parser->has_aliases)
            expose(global);
    }
    FOR_EACH (function, unit->functions)
        function->callers += !is_alone && g_hash_table_contains(externals, function->name);
}

void parse_declarations(Parser *parser, const CursorList *top_level)
{
    g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);

    FOR_EACH (cursor, *top_level) {
        if (cursor.kind == CXCursor_VarDecl)
            declare_global(parser, cursor, defined);
        else if (cursor.kind == CXCursor_TypedefDecl)
            parse_typedef(parser, cursor);
    }
    FOR_EACH (cursor, *top_level) {
        if (cursor.kind == CXCursor_VarDecl) {
            enter(parser, cursor, NULL);
            parse_static_initializer(parser, cursor);
        } else if (cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor) &&
                   !cursor_in_system_header(cursor)) {
            define_function(parser, cursor);
        }
    }
    for (size_t k = 0; k < parser->pending_functions.count; k++)
        define_function(parser, parser->pending_functions.at[k]);
    settle_externals(parser);
}
