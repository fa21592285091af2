/* Records are equal only if identical, so one that two files both declare must become one type. */
#include "Frontend/typemap.h"

TypeMap type_map_new(Arena *arena)
{
    return (TypeMap){arena, g_hash_table_new(NULL, NULL),
                     g_hash_table_new(g_str_hash, g_str_equal)};
}

void type_map_clear(TypeMap *map)
{
    g_hash_table_unref(map->copies);
    g_hash_table_unref(map->by_name);
}

typedef VEC(const Type *) TypeList;

static TypeList *namesakes(TypeMap *map, const char *name)
{
    TypeList *list = g_hash_table_lookup(map->by_name, name);
    if (!list) {
        list = NEW(map->arena, TypeList, 0);
        g_hash_table_insert(map->by_name, (void *)name, list);
    }
    return list;
}

/* Notes the records that `own` is made of or points to. */
void type_map_adopt(TypeMap *map, const Type *own)
{
    while (own->base)
        own = own->base;
    if (own->kind != TYPE_RECORD || g_hash_table_contains(map->copies, own))
        return;
    g_hash_table_insert(map->copies, (void *)own, (void *)own);
    TypeList *list = namesakes(map, own->name);
    PUSH(map->arena, *list, own);
    FOR_EACH (field, own->fields)
        type_map_adopt(map, field.type);
}

static bool same_shape(const Type *a, const Type *b);

static bool same_field(const Field *a, const Field *b)
{
    return g_strcmp0(a->name, b->name) == 0 && a->offset == b->offset && a->bits == b->bits &&
           same_shape(a->type, b->type);
}

/* Behind a pointer, the name of a record is enough. */
static bool same_pointee(const Type *a, const Type *b)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind == TYPE_RECORD)
        return g_str_equal(a->name, b->name);
    return a->base ? a->length == b->length && same_pointee(a->base, b->base) : type_equal(a, b);
}

static bool same_shape(const Type *a, const Type *b)
{
    if (a->kind != b->kind || a->size != b->size)
        return false;
    if (a->kind == TYPE_ARRAY)
        return same_shape(a->base, b->base);
    if (a->kind != TYPE_RECORD)
        return same_pointee(a, b);
    if (a->is_union != b->is_union || a->fields.count != b->fields.count)
        return false;
    for (size_t k = 0; k < a->fields.count; k++)
        if (!same_field(&a->fields.at[k], &b->fields.at[k]))
            return false;
    return true;
}

static const Type *map_record(TypeMap *map, const Type *foreign)
{
    TypeList *list = namesakes(map, foreign->name);
    FOR_EACH (own, *list)
        if (same_shape(own, foreign)) {
            g_hash_table_insert(map->copies, (void *)foreign, (void *)own);
            return own;
        }
    Type *copy = arena_copy(map->arena, foreign, sizeof *foreign);
    copy->fields.at =
        arena_copy(map->arena, foreign->fields.at, foreign->fields.count * sizeof(Field));
    g_hash_table_insert(map->copies, (void *)foreign, copy);
    g_hash_table_insert(map->copies, copy, copy);
    PUSH(map->arena, *list, copy);
    FOR_EACH (field, copy->fields)
        field_at->type = type_map(map, field.type);
    return copy;
}

const Type *type_map(TypeMap *map, const Type *foreign)
{
    if (foreign->kind == TYPE_RECORD) {
        const Type *own = g_hash_table_lookup(map->copies, foreign);
        return own ? own : map_record(map, foreign);
    }
    const Type *base = foreign->base ? type_map(map, foreign->base) : NULL;
    if (base == foreign->base)
        return foreign;
    Type *copy = arena_copy(map->arena, foreign, sizeof *foreign);
    copy->base = base;
    return copy;
}
