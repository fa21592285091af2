/* Converts statements. Each appends to a block, since one declaration or labelled statement of C
 * may become several. The body of every compound construct is a block. */
#include "Frontend/parser.h"

static Stmt *append(Parser *parser, Stmt *block, StmtKind kind, CXCursor cursor)
{
    Stmt *stmt = ir_stmt(parser->arena, kind);
    stmt->location = cursor_location(parser, cursor);
    ir_append(parser->arena, block, stmt);
    return stmt;
}

static void append_opaque(Parser *parser, Stmt *block, CXCursor cursor, const char *what)
{
    parse_mentions(parser, cursor);
    append(parser, block, STMT_OPAQUE, cursor)->text = what;
}

/* Stands for the OpenMP constructs up to `location`. Returns whether there were any. */
static bool append_constructs(Parser *parser, Stmt *block, CXCursor cursor,
                              CXSourceLocation location)
{
    if (!pragmas_pass_construct(parser, location))
        return false;
    append(parser, block, STMT_OPAQUE, cursor)->text = "an OpenMP construct";
    return true;
}

Stmt *parse_block(Parser *parser, CXCursor cursor)
{
    Stmt *block = ir_block(parser->arena);
    size_t outer_scope = parser->scope.count;

    block->location = cursor_location(parser, cursor);
    if (cursor.kind == CXCursor_CompoundStmt) {
        CursorList children = cursor_children(parser, cursor);
        FOR_EACH (child, children)
            parse_stmt(parser, child, block);
        append_constructs(parser, block, cursor, clang_getRangeEnd(clang_getCursorExtent(cursor)));
    } else {
        parse_stmt(parser, cursor, block);
    }
    parser->scope.count = outer_scope;
    return block;
}

static Expr *allocate_vla(Parser *parser, CXCursor declaration)
{
    Arena *arena = parser->arena;
    Expr *size = parse_vla_size(parser, clang_getCursorType(declaration));
    if (!size)
        return parse_opaque(parser, declaration, "the length of this array");
    Expr *call = IR_CALL(
        arena, ir_builtin(arena, "__builtin_alloca", BUILTIN_STACK, &type_void_pointer), size);
    call->location = cursor_location(parser, declaration);
    return call;
}

static void variable(Parser *parser, CXCursor declaration, Stmt *block)
{
    Var *var = parse_var(parser, declaration);
    CXType source = clang_getCursorType(declaration);
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
    Expr *value = NULL;

    if (!parse_declared_lengths(parser, declaration, var, block))
        append_opaque(parser, block, declaration, "the length of this array");
    if (var->storage != STORAGE_AUTO)
        parse_static_initializer(parser, declaration);
    else if (parse_is_vla(source))
        value = allocate_vla(parser, declaration);
    else if (!clang_Cursor_isNull(initializer))
        value = parse_initializer(parser, initializer, source);
    constants_propose(parser, var, value);
    if (var->storage != STORAGE_GLOBAL)
        ir_append(parser->arena, block, ir_decl(parser->arena, var, value));
    if (cursor_has_attribute(parser, declaration, "cleanup"))
        append_opaque(parser, block, declaration, "the cleanup attribute");
}

static void type_name(Parser *parser, CXCursor declaration, Stmt *block)
{
    Var *name = ir_temporary(parser->scratch, cursor_name(parser, declaration), &type_void);
    parse_typedef(parser, declaration);
    if (!parse_declared_lengths(parser, declaration, name, block))
        append_opaque(parser, block, declaration, "the length of this array");
}

/* Labels are found by position, as libclang's cursors for one label are not always equal. */
static Var *label(Parser *parser, CXCursor statement)
{
    CXSourceLocation position = clang_getCursorLocation(statement);
    FOR_EACH (known, parser->labels)
        if (clang_equalLocations(known.position, position))
            return known.var;
    Var *var = ir_temporary(parser->arena, cursor_name(parser, statement), &type_void);
    PUSH(parser->scratch, parser->labels, (Label){position, var});
    return var;
}

static Expr *case_value(Parser *parser, CXCursor cursor)
{
    const Type *type = parse_type(parser, clang_getCursorType(cursor));
    int64_t value;
    if (type_is_integer(type) && parse_constant(cursor, &value))
        return ir_int(parser->arena, type, value);
    return parse_opaque(parser, cursor, "this case");
}

enum { FOR_INIT = 1, FOR_CONDITION = 2, FOR_STEP = 4, FOR_ALL = 7 };

/* libclang leaves out the missing parts of a `for`, so the header as written says which of them
 * its `count` children are. A part that is written may still expand to nothing: then the count
 * differs, and the result is -1. */
static int header_parts(Parser *parser, CXCursor loop, size_t count)
{
    if (count == 0 || count == 3)
        return count ? FOR_ALL : 0;
    int at, parts = 0, part = FOR_INIT;
    const File *file = tokens_spelled_at(parser, cursor_start(loop), &at);
    if (!file || !tokens_are(file, at, "for ("))
        return -1;
    for (int end = tokens_closing(file, ++at); ++at < end && part <= FOR_STEP;) {
        if (file->tokens.at[at].directive == at)
            return -1;
        if (tokens_are(file, at, ";"))
            part *= 2;
        else
            parts |= part;
        if (tokens_are(file, at, "(") || tokens_are(file, at, "{"))
            at = tokens_closing(file, at);
    }
    return part == FOR_STEP && (size_t)__builtin_popcount((unsigned)parts) == count ? parts : -1;
}

static void for_header(Parser *parser, CXCursor cursor, const CursorList *children, Stmt *loop)
{
    int parts = header_parts(parser, cursor, children->count - 1);
    const CXCursor *next = children->at;

    if (parts < 0) {
        for (size_t k = 0; k + 1 < children->count; k++)
            parse_mentions(parser, children->at[k]);
        loop->expr = NEW(parser->arena, Expr, .kind = EXPR_OPAQUE, .type = &type_int,
                         .location = loop->location, .text = "a 'for' header built by macros");
        return;
    }
    if (parts & FOR_INIT) {
        loop->init = ir_block(parser->arena);
        parse_stmt(parser, *next++, loop->init);
    }
    if (parts & FOR_CONDITION)
        loop->expr = parse_expr(parser, *next++);
    if (parts & FOR_STEP)
        loop->other = parse_block(parser, *next);
}

static void loop(Parser *parser, CXCursor cursor, const CursorList *children, Stmt *block)
{
    Stmt *stmt = append(parser, block, STMT_LOOP, cursor);
    size_t outer_scope = parser->scope.count;

    SourceLoop *source = parse_source_loop(parser, cursor);
    source->written = stmt;
    stmt->source = source;
    stmt->preceding = block->list.count > 1 ? block->list.at[block->list.count - 2] : NULL;
    stmt->tests_last = cursor.kind == CXCursor_DoStmt;
    if (cursor.kind == CXCursor_ForStmt)
        for_header(parser, cursor, children, stmt);
    else
        stmt->expr = parse_expr(parser, children->at[stmt->tests_last]);
    stmt->body = parse_block(parser, children->at[stmt->tests_last ? 0 : children->count - 1]);
    parser->scope.count = outer_scope;
}

static void branch(Parser *parser, const CursorList *children, Stmt *stmt)
{
    stmt->expr = parse_expr(parser, children->at[0]);
    stmt->body = parse_block(parser, children->at[1]);
    if (children->count > 2)
        stmt->other = parse_block(parser, children->at[2]);
}

static void case_label(Parser *parser, const CursorList *children, Stmt *stmt)
{
    if (children->count > 1)
        stmt->expr = case_value(parser, children->at[0]);
    if (children->count > 2)
        stmt->target = case_value(parser, children->at[1]);
}

static void convert(Parser *parser, CXCursor cursor, Stmt *block)
{
    CursorList children = cursor_children(parser, cursor);

    switch (cursor.kind) {
    case CXCursor_NullStmt:
        break;
    case CXCursor_CompoundStmt:
        ir_append(parser->arena, block, parse_block(parser, cursor));
        break;
    case CXCursor_DeclStmt:
        FOR_EACH (child, children) {
            if (child.kind == CXCursor_VarDecl)
                variable(parser, child, block);
            else if (child.kind == CXCursor_TypedefDecl)
                type_name(parser, child, block);
        }
        break;
    case CXCursor_IfStmt:
        branch(parser, &children, append(parser, block, STMT_IF, cursor));
        break;
    case CXCursor_SwitchStmt:
        branch(parser, &children, append(parser, block, STMT_SWITCH, cursor));
        break;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        loop(parser, cursor, &children, block);
        break;
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        case_label(parser, &children, append(parser, block, STMT_CASE, cursor));
        parse_stmt(parser, children.at[children.count - 1], block);
        break;
    case CXCursor_LabelStmt:
        append(parser, block, STMT_LABEL, cursor)->var = label(parser, cursor);
        parse_stmt(parser, children.at[0], block);
        break;
    case CXCursor_UnexposedStmt: /* one with attributes, such as fallthrough or a loop hint */
        if (children.count == 1)
            parse_stmt(parser, children.at[0], block);
        else
            append_opaque(parser, block, cursor, "this statement");
        break;
    case CXCursor_GotoStmt:
        append(parser, block, STMT_GOTO, cursor)->var =
            label(parser, clang_getCursorReferenced(cursor));
        break;
    case CXCursor_BreakStmt:
        append(parser, block, STMT_BREAK, cursor);
        break;
    case CXCursor_ContinueStmt:
        append(parser, block, STMT_CONTINUE, cursor);
        break;
    case CXCursor_ReturnStmt:
        append(parser, block, STMT_RETURN, cursor)->expr =
            children.count ? parse_expr(parser, children.at[0]) : NULL;
        break;
    case CXCursor_GCCAsmStmt:
        append_opaque(parser, block, cursor, "inline assembly");
        break;
    default:
        append_opaque(parser, block, cursor, "this statement");
    }
}

void parse_stmt(Parser *parser, CXCursor cursor, Stmt *block)
{
    Context outer = parser->context;
    if (append_constructs(parser, block, cursor, cursor_start(cursor)))
        parser->context.in_construct = true;
    if (++parser->depth > PARSE_MAX_DEPTH)
        append_opaque(parser, block, cursor, "a statement nested so deeply");
    else if (clang_isExpression(cursor.kind))
        append(parser, block, STMT_EXPR, cursor)->expr = parse_expr(parser, cursor);
    else
        convert(parser, cursor, block);
    parser->depth--;
    parser->context = outer;
}
