#include "report/types/type.h"

#include "core/blame/labels.h"

typedef struct {
    HashNode node; /* Keyed by the interned name and the size. */
    Name name;
    Type *type;
} PlainType;

Type *type_new(TypeStore *store, TypeKind kind, size_t size)
{
    Type *type = NEW_IN(store->arena, Type, 1);

    *type = (Type){store, kind, .size = size};
    return type;
}

Type *type_plain(TypeStore *store, TypeKind kind, const char *name, size_t size)
{
    PlainType *plain =
        HASH_NODE(PlainType, store->plain, (uintptr_t)text_format("%s %zu", name, size));

    if (!plain->type) {
        plain->name.text = name;
        plain->type = type_new(store, kind, size);
        plain->type->name = &plain->name;
    }
    return plain->type;
}

Type *type_pointer_to(Type *target)
{
    if (!target->pointer) {
        target->pointer = type_new(target->store, TYPE_POINTER, target->store->word_bytes);
        target->pointer->target = target;
    }
    return target->pointer;
}

Type *type_array_of(Type *element, size_t count)
{
    if (!count && element->array)
        return element->array;
    Type *array = type_new(element->store, TYPE_ARRAY, count * element->size);

    array->target = element;
    if (!count)
        element->array = array;
    return array;
}

Type *type_made_up(const char *prefix, Type *target, size_t size)
{
    Type *type = type_new(target->store, TYPE_RECORD, size);

    type->prefix = prefix;
    type->target = target;
    type->members = NEW_ARRAY_IN(type->store->arena, Member);
    return type;
}

void type_add_member(Type *record, const char *name, size_t offset, Type *type)
{
    array_add(record->members, &(Member){name, offset, type});
}

/* Names are nested no deeper than DEEPEST_TYPE. */
const char *name_in_full(const Name *name)
{
    return name->scope ? text_format("%s::%s", name_in_full(name->scope), name->text)
                       : text_intern(name->text);
}

/* Nobody writes std::string as debug info does. */
static const char *name_label(const Name *name)
{
    g_autoptr(GString) text = g_string_new(name_in_full(name));

    g_string_replace(text, "std::__cxx11::", "std::", 0);
    g_string_replace(text, "std::basic_string<char, std::char_traits<char>, std::allocator<char> >",
                     "std::string", 0);
    g_string_replace(text, "std::string >", "std::string>", 0);
    g_string_replace(text, ", alloc::alloc::Global>", ">", 0);
    return label_class(text_intern(text->str));
}

static const char *array_label(Type *type)
{
    const char *element = type_label(type->target);
    const char *bounds = element + strlen(element);

    for (const Type *inner = type->target; inner->kind == TYPE_ARRAY; inner = inner->target)
        bounds = g_strrstr_len(element, bounds - element, "[");
    return text_format("%.*s[%s]%s", (int)(bounds - element), element,
                       type->size ? text_brief("%zu", type->size / type->target->size) : "",
                       bounds);
}

const char *type_label(Type *type)
{
    if (type->label)
        return type->label;
    type->label = "?"; /* In case it leads back to itself. */
    if (type->prefix)
        return type->label = text_format("%s%s", type->prefix, type_label(type->target));
    if (type->kind == TYPE_POINTER)
        return type->label = text_format("%s%s*", type_label(type->target),
                                         type->target->kind == TYPE_POINTER ? "" : " ");
    return type->label = type->kind == TYPE_ARRAY ? array_label(type) : name_label(type->name);
}
