/* What the files that turn libclang's cursors into IR share. Private to this folder. */
#ifndef PARCC_FRONTEND_PARSER_H
#define PARCC_FRONTEND_PARSER_H

#include "Frontend/frontend.h"
#include "IR/build.h"

#include <clang-c/Index.h>

typedef VEC(CXCursor) CursorList;

/* A preprocessing token as written, before any macro is expanded. */
typedef struct Token {
    const char *text;
    unsigned begin, end;
    int directive; /* index of the '#' of the directive that holds it, or -1 */
    bool skipped;  /* by a conditional */
} Token;

typedef struct File {
    CXFile handle;
    const char *name;
    bool is_system;
    int readings;             /* how often the preprocessor entered it */
    VEC(Token) tokens;        /* read when first asked for */
    VEC(unsigned) constructs; /* offsets of OpenMP constructs other than assertions */
    size_t constructs_passed;
} File;

/* The length of one variable-length array type. */
typedef struct Length {
    CXType array;
    Expr *value;      /* NULL if unknown */
    const Var *owner; /* whose declaration gives it; NULL if valid only within a cast */
} Length;

typedef struct Record {
    CXType source;
    Type *type;
    CursorList fields; /* parallel to type->fields; null cursors are padding */
    bool is_laid_out;
} Record;

typedef struct Label {
    CXSourceLocation position;
    Var *var;
} Label;

/* What the enclosing statements impose on a loop. */
typedef struct Context {
    bool in_construct;       /* of OpenMP */
    bool is_sealed;          /* no site may be put here */
    const Pragma *collapsed; /* the assertion that also covers the next `collapses` loops inward */
    int collapses;
} Context;

typedef struct Parser {
    Arena *arena;
    Arena *scratch; /* freed with the parser */
    CXTranslationUnit clang;
    Unit *unit;

    /* What options, directives and pragmas say of the whole unit. */
    bool has_openmp, has_thread_privates;
    bool wraps;             /* signed overflow is defined */
    const char *loose_math; /* why floating-point results are up to the compiler, or NULL */
    bool reorders_bytes;    /* scalar_storage_order, which clang ignores */
    bool includes_itself;
    StringList weak_names; /* by #pragma weak */

    File *main_file;
    GHashTable *files;  /* CXFile -> File */
    GHashTable *macros; /* name -> CursorList of its definitions */
    GHashTable *sites;  /* Token -> the SourceLoop that it starts */

    GHashTable *entities;  /* canonical cursor -> Var, Function or Record */
    GHashTable *hidden;    /* Var -> why its accesses are opaque */
    GHashTable *constants; /* Var -> its initializer, if that may be its only value */
    StringList may_alias_names;
    VEC(Record *) pending_records;
    CursorList pending_functions; /* definitions in system headers that have been used */
    bool has_aliases;             /* one object may have two names */

    /* The top-level declaration being converted. */
    CXCursor declaration;
    enum { RANGES_UNKNOWN, RANGES_NONE, RANGES_SOME } ranges; /* [1 ... 2] in its initializers */
    Function *function;
    VEC(Length) lengths;
    VarList scope; /* locals and typedefs, in order of declaration */
    VEC(Label) labels;
    const Token *macro_call; /* disputes.c keeps the last that it looked at, and its answer */
    Span later_lines;
    Context context;
    int depth;
} Parser;

/* Statements and expressions nested deeper than this are opaque. */
enum { PARSE_MAX_DEPTH = 1000 };

/* To pass for gcc, the parser undefines the first of these lists and defines the second. */
#define PARSE_CLANG_MACROS "__clang__ __llvm__ __clang_major__ __clang_minor__ __clang_patchlevel__"
#define PARSE_SHIM_MACROS                                                                          \
    "_Float32 _Float64 _Float32x _Float64x _Float128 __malloc__ "                                  \
    "__NO_CTYPE __NO_INLINE__ __GCC_HAVE_DWARF2_CFI_ASM"

/* cursor.c */
const char *cursor_string(Arena *arena, CXString string); /* disposes of `string` */
const char *cursor_name(Parser *parser, CXCursor cursor);
CursorList cursor_children(Parser *parser, CXCursor cursor);
CursorList cursor_operands(Parser *parser, CXCursor cursor); /* children that are expressions */
CXSourceLocation cursor_start(CXCursor cursor);
Location cursor_location(Parser *parser, CXCursor cursor);
const char *cursor_first_token(Parser *parser, CXCursor cursor); /* after macro expansion */
bool cursor_in_system_header(CXCursor cursor);
bool cursor_has_attribute(Parser *parser, CXCursor cursor, const char *names);
GHashTable *cursor_table_new(void);
void *cursor_lookup(Parser *parser, CXCursor declaration);
void cursor_bind(Parser *parser, CXCursor declaration, void *entity);

/* tokens.c */
File *tokens_file(Parser *parser, CXFile handle);
void tokens_count_readings(Parser *parser);
File *tokens_read(Parser *parser, File *file);
int tokens_find(const File *file, unsigned offset);   /* the first that ends after `offset` */
const char *tokens_text(const File *file, int index); /* "" out of range */
bool tokens_are(const File *file, int index, const char *words);
int tokens_closing(const File *file, int open);
int tokens_directive_end(const File *file, int hash);
File *tokens_spelled_at(Parser *parser, CXSourceLocation location, int *index);

/* macros.c */
void macros_record(Parser *parser, const CursorList *top_level);
File *macros_body(Parser *parser, CXCursor definition, int *begin, int *end);
const CursorList *macros_named(Parser *parser, const char *name);
bool macros_redefine(Parser *parser, const char *name);
typedef bool TokenTest(const char *text);
bool macros_mention(Parser *parser, const char *name, TokenTest *test);

/* pragmas.c */
bool pragmas_is_operator(const char *text);
void pragmas_scan(Parser *parser, File *file);
void pragmas_apply(Parser *parser, const File *file, int begin, int end, SourceLoop *loop);
bool pragmas_pass_construct(Parser *parser, CXSourceLocation location);

/* types.c */
const Type *parse_type(Parser *parser, CXType source);
const Type *parse_value_type(Parser *parser, CXType source); /* after arrays decay */
const Type *parse_type_of(Parser *parser, CXCursor value);
const Record *parse_record(Parser *parser, CXType source);
void parse_typedef(Parser *parser, CXCursor declaration);
bool parse_may_alias(Parser *parser, CXType source);
bool parse_is_array(CXType source);
bool parse_is_vla(CXType source);

/* lengths.c */
bool parse_declared_lengths(Parser *parser, CXCursor declaration, Var *owner, Stmt *block);
bool parse_cast_lengths(Parser *parser, CXCursor cast);
Expr *parse_flat_count(Parser *parser, CXType source);
Expr *parse_vla_size(Parser *parser, CXType source);

/* entities.c */
Var *parse_var(Parser *parser, CXCursor declaration);
Var *parse_local_named(Parser *parser, const char *name); /* the one in scope, or NULL */
Function *parse_function(Parser *parser, CXCursor declaration);
void parse_mentions(Parser *parser, CXCursor cursor);
void parse_static_initializer(Parser *parser, CXCursor declaration);
void parse_declarations(Parser *parser, const CursorList *top_level);

/* constants.c */
void constants_propose(Parser *parser, Var *var, Expr *value); /* `value` initializes it */
void constants_settle(Parser *parser);

/* builtins.c */
bool parse_builtin(Arena *arena, Function *function, CXType signature);
Expr *parse_builtin_value(Parser *parser, const Function *callee, const ExprList *args);

/* expressions.c */
Expr *parse_expr(Parser *parser, CXCursor cursor);
Expr *parse_decayed(Parser *parser, CXCursor cursor); /* an array yields a pointer */
Expr *parse_opaque(Parser *parser, CXCursor cursor, const char *what);
bool parse_has_opaque(Expr *expr);
bool parse_has_effect(Expr *expr);
bool parse_constant(CXCursor cursor, int64_t *value);

/* disputes.c */
/* What gcc and clang disagree about in this very node, or NULL. */
const char *disputes_find(Parser *parser, CXCursor cursor, const CursorList *operands);

/* places.c and operators.c. These return NULL for what is not understood. */
CXType parse_pointee(CXCursor pointer);
Expr *parse_scaled(Parser *parser, Expr *count, CXType pointee);
Expr *parse_element(Parser *parser, CXCursor base_cursor, Expr *index);
Expr *parse_subscript(Parser *parser, const CursorList *operands);
Expr *parse_member(Parser *parser, CXCursor cursor, CXCursor base);
Expr *parse_address(Parser *parser, CXCursor cursor, CXCursor operand);
Expr *parse_unary(Parser *parser, CXCursor cursor, CXCursor operand);
Expr *parse_binary(Parser *parser, CXCursor cursor, CXCursor first, CXCursor second);
Expr *parse_update(Parser *parser, CXCursor cursor, CXCursor target, CXCursor value);

/* initializers.c */
Expr *parse_initializer(Parser *parser, CXCursor cursor, CXType source);

/* statements.c */
void parse_stmt(Parser *parser, CXCursor cursor, Stmt *block);
Stmt *parse_block(Parser *parser, CXCursor cursor);

/* sites.c */
SourceLoop *parse_source_loop(Parser *parser, CXCursor cursor);

/* facts.c */
void parse_preprocessor_facts(Parser *parser, const CursorList *top_level);
void parse_name_facts(Parser *parser);

#endif
