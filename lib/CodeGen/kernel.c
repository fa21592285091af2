/* A kernel that gains from vectors is printed once for each level that parcc_vector_level can
 * return, with a function that picks one. Levels that the compiler's flags rule out are skipped by
 * the preprocessor, and -DPARCC_VECTOR_LIMIT=n rules out those above n. */
#include "CodeGen/kernel.h"

#include "IR/query.h"
#include "Transform/vectorize.h"

static const struct {
    const char *suffix, *attribute;
    Isa isa;
} levels[] = {
    {"baseline", "", {0}},
    {"avx2", "PARCC_AVX2 ", {32, 16, false}},
    {"avx512", "PARCC_AVX512 ", {64, 32, true}},
};

enum { LEVELS = G_N_ELEMENTS(levels) };

static const char support[] =
    "#if !defined __x86_64__ || (defined __clang__ ? __clang_major__ < 11 : __GNUC__ < 12)\n"
    "#define PARCC_HAS_LEVEL(n) ((n) == 0)\n"
    "#elif defined PARCC_VECTOR_LIMIT\n"
    "#define PARCC_HAS_LEVEL(n) ((n) <= PARCC_VECTOR_LIMIT)\n"
    "#elif defined __AVX512DQ__ && defined __AVX512BW__ && defined __AVX512VL__\n"
    "#define PARCC_HAS_LEVEL(n) ((n) == 2)\n"
    "#elif defined __AVX512F__\n"
    "#define PARCC_HAS_LEVEL(n) ((n) != 1)\n"
    "#elif defined __AVX2__\n"
    "#define PARCC_HAS_LEVEL(n) ((n) >= 1)\n"
    "#else\n"
    "#define PARCC_HAS_LEVEL(n) 1\n"
    "#endif\n"
    "#define PARCC_RUNS_LEVEL(n) \\\n"
    "    ((!PARCC_HAS_LEVEL(0) && ((n) == 1 || !PARCC_HAS_LEVEL(1))) || parcc_vector_level() >= "
    "(n))\n"
    "#define parcc_own(address, start, bytes, keep) ((void)((start) + (bytes) + (keep)), address)\n"
    "#define PARCC_AVX2 __attribute__((__target__(\"avx2\")))\n"
    "#define PARCC_AVX512_SETS \"avx512f,avx512dq,avx512bw,avx512vl\"\n"
    "#ifdef __clang__\n"
    "#define PARCC_AVX512 __attribute__((__target__(PARCC_AVX512_SETS), "
    "__min_vector_width__(512)))\n"
    "#define PARCC_KERNEL\n"
    "#define PARCC_AUTOVECTORIZE\n"
    "#define PARCC_AS_WRITTEN\n"
    "#else\n"
    "#define PARCC_AVX512 __attribute__((__target__(PARCC_AVX512_SETS "
    "\",prefer-vector-width=512\")))\n"
    /* gcc 12 can take an address that it rewrote for null, and then drop calls to the kernel. */
    "#define PARCC_KERNEL __attribute__((__noipa__))\n"
    "#define PARCC_AUTOVECTORIZE \\\n"
    "    __attribute__((__optimize__(\"fp-contract=off\", \"tree-vectorize\", "
    "\"vect-cost-model=dynamic\")))\n"
    "#define PARCC_AS_WRITTEN __attribute__((__optimize__(\"fp-contract=off\", "
    "\"no-tree-vectorize\")))\n"
    "#endif";

void kernel_print_support(Printer *printer)
{
    print_line(printer, "%s", support);
    print_line(printer, "%s", vectorize_macros);
}

/* gcc 12's vectorizer fuses a product with an alternating sum, as in a complex product, even when
 * contraction is off. */
static bool may_be_fused(Arena *arena, Stmt *body)
{
    ExprList nodes = ir_exprs_in(arena, body);
    bool has[OP_MUL + 1] = {false};

    FOR_EACH (node, nodes) {
        if (node->type->kind == TYPE_COMPLEX)
            return true;
        if (node->type->kind == TYPE_FLOAT && node->op <= OP_MUL)
            has[node->op] = true;
    }
    return has[OP_MUL] && has[OP_ADD] && (has[OP_SUB] || has[OP_NEG]);
}

static Function *variant_of(Arena *arena, const Function *kernel, const char *suffix, Stmt *body)
{
    Function *variant = arena_copy(arena, kernel, sizeof *kernel);
    variant->name = suffix ? arena_printf(arena, "%s_%s", kernel->name, suffix) : kernel->name;
    variant->body = body;
    return variant;
}

static void print_dispatch(Arena *arena, Printer *printer, const Function *kernel)
{
    const char *params = "", *args = "";

    FOR_EACH (param, kernel->params) {
        const char *comma = *args ? ", " : "";
        params = arena_printf(arena, "%s%s%s", params, comma,
                              print_declarator(printer, param->type, param->name));
        args = arena_printf(arena, "%s%s%s", args, comma, param->name);
    }
    print_line(printer, "static void %s(%s)", kernel->name, params);
    print_line(printer, "{");
    for (int level = LEVELS - 1; level >= 0; level--) {
        print_line(printer, "#if PARCC_HAS_LEVEL(%d)", level);
        if (level > 0)
            print_line(printer, "if (PARCC_RUNS_LEVEL(%d)) {", level);
        print_line(printer, "%s_%s(%s);", kernel->name, levels[level].suffix, args);
        if (level > 0) {
            print_line(printer, "return;");
            print_line(printer, "}");
        }
        print_line(printer, "#endif");
    }
    print_line(printer, "}");
    print_line(printer, "%s", "");
}

bool kernel_print(Arena *arena, Printer *printer, const Function *kernel, const Licence *licence)
{
    Stmt *body = vectorize_prepare(arena, kernel->body, licence);
    Vectorized variants[LEVELS] = {vectorize(arena, body, NULL, licence)};
    bool is_fragile = may_be_fused(arena, body), gains = false;

    for (int level = 1; level < LEVELS; level++) {
        variants[level] = vectorize(arena, body, &levels[level].isa, licence);
        gains |= variants[level].loops > 0 || (variants[level].leaves_some && !is_fragile);
    }
    if (!gains) {
        print_function(printer, variant_of(arena, kernel, NULL, variants[0].body),
                       is_fragile ? "PARCC_KERNEL PARCC_AS_WRITTEN" : "PARCC_KERNEL");
        return false;
    }
    for (int level = 0; level < LEVELS; level++) {
        bool automatic = variants[level].leaves_some && !is_fragile;
        print_line(printer, "#if PARCC_HAS_LEVEL(%d)", level);
        print_function(printer,
                       variant_of(arena, kernel, levels[level].suffix, variants[level].body),
                       arena_printf(arena, "PARCC_KERNEL %s%s", levels[level].attribute,
                                    automatic ? "PARCC_AUTOVECTORIZE" : "PARCC_AS_WRITTEN"));
        print_line(printer, "#endif");
    }
    print_dispatch(arena, printer, kernel);
    return variants[LEVELS - 1].loops > 0;
}
