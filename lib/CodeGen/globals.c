/* An accessor is declared when it is first needed, and defined in the epilogue. */
#include "CodeGen/globals.h"

#include "IR/build.h"

Expr *globals_address(Globals *globals, Arena *arena, const char *name)
{
    const char *accessor = arena_printf(arena, "parcc_address_of_%s", name);
    if (!strings_contain(&globals->names, name)) {
        PUSH(globals->arena, globals->names, arena_printf(globals->arena, "%s", name));
        print_line(globals->printer, "PARCC_HELPER void *%s(void);", accessor);
    }
    return ir_call(arena, ir_builtin(arena, accessor, BUILTIN_PURE, &type_void_pointer), 0, NULL);
}

const char *globals_extents(Globals *globals)
{
    if (!globals->needs_extents)
        print_line(globals->printer, "static const struct parcc_extent *parcc_file_objects(void);");
    globals->needs_extents = true;
    return "parcc_file_objects";
}

const char *globals_epilogue(const Globals *globals, const Unit *unit)
{
    Printer *printer = printer_new(globals->arena);
    FOR_EACH (name, globals->names)
        print_line(
            printer,
            "PARCC_HELPER void *parcc_address_of_%s(void) { return __extension__ (void *)&%s; }",
            name, name);
    FOR_EACH (thunk, globals->thunks)
        print_line(printer, "%s", thunk);
    if (globals->needs_extents) {
        print_line(printer, "static const struct parcc_extent *parcc_file_objects(void) {");
        print_line(printer, "static const struct parcc_extent parcc_objects[] = {");
        FOR_EACH (var, unit->globals)
            if ((var->escapes && !type_is_scalar(var->type)) ||
                strings_contain(&globals->names, var->spelling))
                print_line(printer, "{(const void *)&%s, sizeof %s},", var->spelling,
                           var->spelling);
        print_line(printer, "{0, 0}");
        print_line(printer, "};");
        print_line(printer, "return parcc_objects;");
        print_line(printer, "}");
    }
    return printer_finish(printer);
}
