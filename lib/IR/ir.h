/* parcc's typed tree IR: C with every conversion explicit and no qualifiers, typedefs, enums or
 * variable-length array types.
 *
 * The parser produces *source form*, which may use every node here but STMT_ASSIGN and STMT_SPLIT.
 * All later passes work on the subset called *normal form* (Frontend/normal.h). A node has one
 * parent: clone it before using it twice. Types and variables are shared. */
#ifndef PARCC_IR_IR_H
#define PARCC_IR_IR_H

#include "Support/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct Type Type;
typedef struct Var Var;
typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Function Function;
typedef struct Step Step;         /* Partition/step.h */
typedef struct Access Access;     /* Dependence/table.h */
typedef struct Liveness Liveness; /* Frontend/normal/liveness.c */

typedef VEC(Var *) VarList;
typedef VEC(Expr *) ExprList;
typedef VEC(Stmt *) StmtList;
typedef VEC(Function *) FunctionList;

typedef struct Location {
    const char *file;
    unsigned line, column;
} Location;

typedef enum TypeKind {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INT,  /* at most 64 bits; enums are their underlying type */
    TYPE_WIDE, /* __int128: computed with, but no analysis takes it for an integer */
    TYPE_FLOAT,
    TYPE_COMPLEX,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_FUNCTION, /* only ever pointed to; `name` is its canonical spelling */
    TYPE_VECTOR,   /* made by the vectorizer alone */
    TYPE_OPAQUE,   /* not understood: may be pointed to or be an unused field, nothing more */
} TypeKind;

typedef struct Field {
    const char *name; /* invented for anonymous members, which are accessed explicitly */
    const Type *type;
    int64_t offset; /* in bytes; a bit-field has that of the run of adjacent bit-fields it is in */
    int64_t size;   /* in bytes; likewise */
    int bits;       /* width of a bit-field, otherwise -1 */
} Field;

/* A record is laid out as its fields declared in order would be; any other is TYPE_OPAQUE. */
struct Type {
    TypeKind kind;
    int64_t size, align; /* in bytes; size is -1 if incomplete */
    const char *name;    /* the C spelling of an arithmetic type, or a record's tag or typedef */
    bool is_signed, is_union;
    const Type *base; /* pointee, element or component */
    int64_t length;   /* elements or lanes; -1 if not given */
    VEC(Field) fields;
};

typedef enum Storage {
    STORAGE_AUTO,         /* locals, parameters and temporaries */
    STORAGE_STATIC_LOCAL, /* static or extern, named only inside a function */
    STORAGE_GLOBAL,       /* still has its name at the end of the file */
} Storage;

/* Names need not be unique: the printer keeps them apart.
 *
 * Variable-length arrays are flattened. `double a[n][m]` is a `double *` that is initialized by
 * BUILTIN_STACK, and each length is a hidden variable, declared just before it (for a parameter,
 * at the top of the body), whose `spelling` recovers the value with sizeof. */
struct Var {
    const char *name;
    const char *spelling; /* C text that names it where it is in scope; NULL for temporaries */
    const Type *type;
    Storage storage;
    Location location;
    bool escapes; /* a pointer may reach it: address taken, external, or named by opaque code */
    bool is_const;
    bool is_register; /* so its address cannot be taken */
    bool is_restrict; /* printed on generated variables */
    size_t observers; /* Frontend/census.h */
    Expr *init;       /* of a const variable that is static or a small integer, if understood */
};

typedef enum Builtin {
    BUILTIN_NONE,    /* the program's own function, or an unknown one if it has no body */
    BUILTIN_PURE,    /* fabs, abs, popcount: the value depends on the arguments alone */
    BUILTIN_MATH,    /* libm: likewise, but may set errno */
    BUILTIN_MEMSET,  /* (void *, int, size_t) */
    BUILTIN_MEMCPY,  /* memcpy and memmove */
    BUILTIN_MALLOC,  /* (size_t) */
    BUILTIN_CALLOC,  /* (size_t, size_t) */
    BUILTIN_FREE,    /* (void *) */
    BUILTIN_STACK,   /* (size_t): storage that lasts until the enclosing block is left */
    BUILTIN_TRAP,    /* (): stands for a path that ends the program, such as a failed assert */
    BUILTIN_PRINT,   /* stdio output of numbers and string literals; its result is not used */
    BUILTIN_RUNTIME, /* generated call with side effects */
} Builtin;

/* What a helper (Frontend/normal.h) may do through one pointer parameter. It never keeps it. */
typedef struct Effect {
    bool reads, writes;
    bool pointee_only; /* just p[0], rather than anywhere in the object */
} Effect;

struct Function {
    const char *name; /* printed as it stands: "__builtin_sqrt" for libm's sqrt */
    const Type *type; /* TYPE_FUNCTION; NULL in generated functions */
    const Type *result;
    VarList params;
    Stmt *body; /* NULL unless this definition is sure to be the one that runs */
    Builtin builtin;
    Location location;
    VEC(Effect) effects; /* of a helper, one for each parameter */
    size_t callers;      /* Frontend/census.h */
    bool address_taken;
    bool is_at_file_scope;    /* so that it can be called by name from the end of the file */
    bool is_imported;         /* its body is a copy from another unit... */
    bool has_lost_pragmas;    /* ...in which some loop is asserted to be parallel */
    bool returns_twice;       /* calls setjmp or vfork, so its loops are left alone */
    const Liveness *liveness; /* computed on first use */
};

typedef enum ExprKind {
    EXPR_INT,      /* `integer`, wrapped to the type; of pointer type, the null pointer */
    EXPR_FLOAT,    /* `text`: an unsigned literal or builtin constant, with its suffix */
    EXPR_STRING,   /* `text`: the quoted literal; an lvalue of array type */
    EXPR_VAR,      /* `var` */
    EXPR_FUNCTION, /* the address of `function` */
    EXPR_INDEX,    /* arg[0][arg[1]], from a pointer or an array lvalue; *p is p[0] */
    EXPR_MEMBER,   /* arg[0].field; p->f is p[0].f */
    EXPR_ADDRESS,  /* &arg[0]; an array decays to &a[0] */
    EXPR_CAST,     /* (type)arg[0] */
    EXPR_UNARY,    /* op arg[0] */
    EXPR_BINARY,   /* arg[0] op arg[1]; in pointer +- integer the pointer comes first */
    EXPR_SELECT,   /* arg[0] ? arg[1] : arg[2] */
    EXPR_CALL,     /* function(arg...); without `function`, arg[0](arg[1]...) */

    /* Source form only. */
    EXPR_ASSIGN,  /* arg[0] = arg[1], or with `op`: arg[0] = (type)((via)arg[0] op arg[1]) */
    EXPR_POSTFIX, /* a compound EXPR_ASSIGN whose value is the old one */
    EXPR_COMMA,
    EXPR_INIT,   /* an aggregate, one arg for each leading member or element; NULL args are zero */
    EXPR_BLOCK,  /* ({ block }), with the value of its last STMT_EXPR */
    EXPR_OPAQUE, /* not understood (volatile, atomic, va_arg...); `text` says what it is */
} ExprKind;

typedef enum Op {
    OP_NONE,
    OP_NEG,
    OP_NOT,
    OP_COMPLEMENT,
    OP_REAL,
    OP_IMAG,
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_DIV,
    OP_REM,
    OP_SHL,
    OP_SHR,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_LT,
    OP_LE,
    OP_GT,
    OP_GE,
    OP_EQ,
    OP_NE,
    OP_LOGICAL_AND,
    OP_LOGICAL_OR,
    /* Generated, on integers only. */
    OP_MIN,
    OP_MAX,
    OP_FLOOR_DIV, /* by a positive divisor */
} Op;

struct Expr {
    ExprKind kind;
    Op op;
    const Type *type;
    Location location;
    Expr **arg;
    size_t arity;
    union {
        int64_t integer;
        const char *text;
        Var *var;
        Function *function;
        const Field *field;
        const Type *via;
        Stmt *block;
    };
    bool recoverable; /* an allocation whose failure the program would survive */
    bool presumed;    /* an allocation whose test has been dropped, so its failure ends the job */
    /* Notes of Dependence (table.h). Clones keep them. */
    bool lossless; /* a narrowing cast that is known to keep the value */
    Expr *value;
    Access *read, *write;
};

typedef enum PragmaKind {
    PRAGMA_NONE,
    PRAGMA_PARALLEL, /* omp parallel for, parcc parallel: the user asserts independence */
    PRAGMA_SERIAL,   /* parcc serial, or the loop holds or is governed by other OpenMP constructs */
} PragmaKind;

typedef struct Pragma {
    PragmaKind kind;
    VarList privates, first_privates, last_privates, reductions;
} Pragma;

/* What is known of a loop as the user wrote it. Clones of the loop share it. */
typedef struct SourceLoop {
    Location location;
    Function *function;
    const Stmt *written; /* in source form */
    /* Byte offset in the unit's text at which a statement prefix can be inserted, ahead of the
     * loop's pragmas; -1 in a header, or where a macro puts other tokens before the loop. */
    int64_t offset;
    Pragma pragma;
} SourceLoop;

typedef enum StmtKind {
    STMT_BLOCK,  /* `list` */
    STMT_DECL,   /* `var`, with the initializer `expr` if there is one */
    STMT_EXPR,   /* `expr` */
    STMT_ASSIGN, /* `target` = `expr`, of equal types */
    STMT_IF,     /* if (expr) body else other; `other` may be NULL */
    STMT_LOOP,   /* for (init; expr; other) body; any part but the body may be NULL */
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_LABEL, /* marks the place before the next statement of its block; `var` is its identity */
    STMT_GOTO,  /* `var` */
    STMT_RETURN,
    STMT_SPLIT, /* `step`: a loop whose iterations are shared out among ranks */

    /* Source form only. */
    STMT_SWITCH, /* switch (expr) body */
    STMT_CASE,   /* a label for the value `expr`, or the range up to `target`; default if NULL */
    STMT_OPAQUE, /* not understood (asm, computed goto, cleanup...); `text` says what it is */
} StmtKind;

struct Stmt {
    StmtKind kind;
    Location location;
    Expr *target, *expr;
    Stmt *init, *body, *other;
    StmtList list;
    Var *var;
    const char *text;
    Step *step;
    bool ordered;     /* exempt from `independent`: its instances must keep their order */
    double frequency; /* how often `body` is expected to run each time; 0 if there is no estimate */

    /* Loops. */
    const SourceLoop *source; /* NULL if generated */
    bool counted; /* the table has shown that no unsigned long in the condition is negative */
    const Stmt *preceding; /* in source form, the statement just before it in its block */
    bool tests_last;       /* do ... while */
    bool independent;      /* iterations share no memory that one writes; says nothing of scalars */
    int vectors; /* if positive: vectorize with so many vectors at a time; if negative: never */
};

#endif
