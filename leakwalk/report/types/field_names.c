#include "report/types/field_names.h"

#include "core/blame/names.h"
#include "report/types/layout.h"
#include "report/types/libraries.h"

static bool is_one_word(const Type *type, size_t offset)
{
    return offset == 0 && type->size == type->store->word_bytes;
}

/* Members of the standard library's types are left out, so a path goes through a std::optional or a
 * container's node to the user's own fields, and otherwise ends at the container. */
Field field_at(Type *type, size_t offset, bool with_indexes)
{
    g_auto(Buffer) path = buffer_start();
    Type *container = NULL;

    for (unsigned depth = 0; depth < DEEPEST_TYPE; depth++) {
        if (type->kind == TYPE_ARRAY && type->target->size &&
            (!type->size || offset < type->size)) {
            size_t index = offset / type->target->size;

            print(&path.out, "[%s]", with_indexes ? text_brief("%zu", index) : "");
            container = NULL;
            type = type->target;
            offset %= type->size;
            continue;
        }
        if (!type_has_members(type))
            break;
        const Member *member = layout_member(type, offset);
        if (library_hides_members(type) && !container && !type->is_inside)
            container = type;
        if (!member)
            break;
        if (member->name && !library_hides_members(type)) {
            print(&path.out, "%s%s", array_size(path.bytes) ? "." : "", member->name);
            container = NULL;
        }
        offset -= member->offset;
        type = layout_member_type(type, member);
    }
    if (container ? offset >= container->size
                  : type_has_members(type) || !is_one_word(type, offset))
        return (Field){0};
    return (Field){text_escaped(buffer_text(&path), ""),
                   container ? name_with_empty_templates(type_label(container)) : NULL};
}
