/* The library functions whose effects are known. Those with hidden state, such as lgamma and rand,
 * are left out. */
#include "Frontend/parser.h"

#include <string.h>

/* A signature is a letter for the result, then one for each parameter. Families with `r` (real) or
 * `c` (complex) also come with the suffixes f and l. An empty signature is type-generic. */
typedef struct Family {
    Builtin builtin;
    const char *signature;
    const char *names;
} Family;

static const Family families[] = {
    {BUILTIN_MATH, "rr",
     "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 j0 j1 log log10 "
     "log1p log2 logb sin sinh sqrt tan tanh tgamma y0 y1"},
    {BUILTIN_MATH, "rrr", "atan2 fdim fmod hypot nextafter pow remainder"},
    {BUILTIN_MATH, "rrrr", "fma"},
    {BUILTIN_MATH, "rri", "ldexp scalbn"},
    {BUILTIN_MATH, "rir", "jn yn"},
    {BUILTIN_MATH, "ir", "ilogb"},
    {BUILTIN_MATH, "lr", "lrint lround"},
    {BUILTIN_MATH, "qr", "llrint llround"},
    {BUILTIN_MATH, "rc", "cabs carg"},
    {BUILTIN_MATH, "cc",
     "cacos cacosh casin casinh catan catanh ccos ccosh cexp clog csin csinh csqrt ctan ctanh"},
    {BUILTIN_MATH, "ccc", "cpow"},
    {BUILTIN_PURE, "rr", "ceil fabs floor nearbyint rint round trunc"},
    {BUILTIN_PURE, "rrr", "copysign fmax fmin"},
    {BUILTIN_PURE, "rc", "cimag creal"},
    {BUILTIN_PURE, "cc", "conj cproj"},
    {BUILTIN_PURE, "ii", "abs ffs"},
    {BUILTIN_PURE, "ll", "labs"},
    {BUILTIN_PURE, "qq", "llabs"},
    {BUILTIN_PURE, "",
     "bswap16 bswap32 bswap64 clz clzl clzll complex ctz ctzl ctzll ffsl ffsll fpclassify isfinite "
     "isgreater isgreaterequal isinf isinf_sign isless islessequal islessgreater isnan isnormal "
     "isunordered parity parityl parityll popcount popcountl popcountll signbit signbitf signbitl"},
    {BUILTIN_MEMSET, "ppiz", "memset"},
    {BUILTIN_MEMCPY, "pppz", "memcpy memmove"},
    {BUILTIN_MALLOC, "pz", "malloc"},
    {BUILTIN_CALLOC, "pzz", "calloc"},
    {BUILTIN_FREE, "vp", "free"},
    {BUILTIN_NONE, "zp", "strlen"},
    {BUILTIN_NONE, "zpz", "strnlen"},
    {BUILTIN_NONE, "zpp", "strspn strcspn"},
    {BUILTIN_NONE, "ppi", "strchr strrchr"},
    {BUILTIN_NONE, "ppiz", "memchr"},
    {BUILTIN_NONE, "ppp", "strcpy strcat strstr strpbrk"},
    {BUILTIN_NONE, "pppz", "strncpy strncat"},
    {BUILTIN_NONE, "ipp", "strcmp"},
    {BUILTIN_NONE, "ippz", "strncmp memcmp"},
    {BUILTIN_NONE, "rrp", "frexp"},
};

static char letter_for(CXType type, enum CXTypeKind real)
{
    type = clang_getCanonicalType(type);
    switch (type.kind) {
    case CXType_Void:
        return 'v';
    case CXType_Int:
        return 'i';
    case CXType_Long:
        return 'l';
    case CXType_LongLong:
        return 'q';
    case CXType_ULong:
        return 'z';
    case CXType_Pointer:
        return 'p';
    case CXType_Complex:
        return clang_getElementType(type).kind == real ? 'c' : '?';
    default:
        return type.kind == real ? 'r' : '?';
    }
}

static bool has_signature(CXType function, const char *signature, enum CXTypeKind real)
{
    if (clang_getNumArgTypes(function) != (int)strlen(signature) - 1 ||
        letter_for(clang_getResultType(function), real) != signature[0])
        return false;
    for (unsigned k = 1; signature[k]; k++)
        if (letter_for(clang_getArgType(function, k - 1), real) != signature[k])
            return false;
    return true;
}

static const char *without_prefix(const char *name)
{
    return g_str_has_prefix(name, "__builtin_") ? name + strlen("__builtin_") : name;
}

static const Family *find_family(const char *name, CXType signature)
{
    const char *bare = without_prefix(name);
    g_autofree char *stem = g_strndup(bare, MAX(strlen(bare), 1) - 1);
    enum CXTypeKind real = g_str_has_suffix(bare, "f")   ? CXType_Float
                           : g_str_has_suffix(bare, "l") ? CXType_LongDouble
                                                         : CXType_Invalid;

    for (const Family *family = families; family < families + G_N_ELEMENTS(families); family++) {
        const char *letters = family->signature;
        if (words_contain(family->names, bare) &&
            (letters[0] ? has_signature(signature, letters, CXType_Double) : bare != name))
            return family;
        if (strpbrk(letters, "rc") && words_contain(family->names, stem) &&
            has_signature(signature, letters, real))
            return family;
    }
    return NULL;
}

/* Describes a function that the program declares with this type and does not define, if it is one
 * of the library's. Those that are no Builtin read or copy strings, or store a second result. */
bool parse_builtin(Arena *arena, Function *function, CXType signature)
{
    const Family *family = find_family(function->name, signature);
    if (!family)
        return false;
    function->builtin = family->builtin;
    function->name = arena_printf(arena, "__builtin_%s", without_prefix(function->name));
    for (size_t k = 1; family->builtin == BUILTIN_NONE && family->signature[k]; k++) {
        bool is_pointer = family->signature[k] == 'p', stores = family->signature[0] == 'r';
        bool copies = k == 1 && words_contain("strcpy strcat strncpy strncat",
                                              without_prefix(function->name));
        PUSH(arena, function->effects,
             (Effect){is_pointer && !stores, (is_pointer && stores) || copies,
                      .pointee_only = stores});
    }
    return true;
}

static bool is_empty_string(const Expr *expr)
{
    while (expr->arity > 0)
        expr = expr->arg[0];
    return expr->kind == EXPR_STRING && strcmp(expr->text, "\"\"") == 0;
}

static Expr *constant(Arena *arena, const Function *callee, const char *argument)
{
    return NEW(arena, Expr, .kind = EXPR_FLOAT, .type = callee->result,
               .text = arena_printf(arena, "%s(%s)", callee->name, argument));
}

/* The value of a call that is not really one, or NULL. */
Expr *parse_builtin_value(Parser *parser, const Function *callee, const ExprList *args)
{
    Arena *arena = parser->arena;
    const char *name = without_prefix(callee->name);

    if (name == callee->name)
        return NULL;
    if (words_contain("inf inff infl huge_val huge_valf huge_vall", name))
        return constant(arena, callee, "");
    if (words_contain("nan nanf nanl", name) && is_empty_string(args->at[0]))
        return constant(arena, callee, "\"\"");
    if (words_contain("creal crealf creall cimag cimagf cimagl", name))
        return ir_unary(arena, name[1] == 'r' ? OP_REAL : OP_IMAG, args->at[0]);
    if (words_contain("expect assume_aligned", name) && args->count == 2 &&
        args->at[1]->kind == EXPR_INT)
        return args->at[0];
    if (strcmp(name, "prefetch") == 0)
        return ir_cast(arena, &type_void, args->at[0]);
    return NULL;
}
