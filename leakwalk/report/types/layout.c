#include "report/types/layout.h"

#include "report/types/libraries.h"

enum { LARGEST_REMEMBERED = 4096 };

static Slot slot_within(Type *type, size_t offset, unsigned depth);

Type *layout_member_type(Type *record, const Member *member)
{
    Type *type = member->type;

    return record->kind == TYPE_RECORD && !record->is_library &&
                   member == array_last(record->members) && type->kind == TYPE_ARRAY &&
                   type->size == type->target->size
               ? type_array_of(type->target, 0)
               : type;
}

/* A record's last member may go on without end. */
static bool may_cover(Type *record, const Member *member, size_t offset)
{
    return member->offset <= offset &&
           (offset - member->offset < member->type->size ||
            (record->kind == TYPE_RECORD && member == array_last(record->members)));
}

static Slot slot_of_member(Type *record, const Member *member, size_t offset, unsigned depth)
{
    if (!may_cover(record, member, offset))
        return (Slot){.kind = SLOT_EMPTY};
    Slot slot = slot_within(layout_member_type(record, member), offset - member->offset, depth + 1);

    slot.is_link |= !slot.member && slot.declared == record;
    slot.member = slot.member ?: member->name;
    return slot;
}

/* Empty bases overlap other members. Of a union's members, only one is in use. In a C union that
 * can be any. One that its language keeps safe seldom has a number that looks like an address. */
static Slot choose_member(Type *type, size_t offset, unsigned depth, const Member **chosen)
{
    const Array *members = library_members(type);
    bool is_safe = type->is_enum || type->is_library;
    Slot best = {.kind = SLOT_EMPTY};

    *chosen = NULL;
    for (size_t i = 0; i < array_size(members); i++) {
        const Member *member = ARRAY_AT(Member, members, i);
        Slot slot = slot_of_member(type, member, offset, depth);

        if (slot.kind == SLOT_EMPTY)
            continue;
        if (type->kind == TYPE_UNION && *chosen &&
            !(is_safe && MIN(slot.kind, best.kind) == SLOT_NUMBER)) {
            *chosen = NULL;
            return (Slot){.kind = SLOT_ANY};
        }
        if (slot.kind > best.kind) {
            best = slot;
            *chosen = member;
        }
    }
    return best;
}

static Slot slot_of_record(Type *type, size_t offset, unsigned depth)
{
    unsigned word = type->store->word_bytes;
    Slot *remembered = NULL;
    const Member *member;

    if (offset < type->size && type->size <= LARGEST_REMEMBERED && offset % word == 0) {
        type->slots = type->slots ?: NEW_IN(type->store->arena, Slot, type->size / word + 1);
        remembered = &type->slots[offset / word];
        if (remembered->kind != SLOT_UNSEEN)
            return *remembered;
    }
    Slot slot = library_adapt(type, choose_member(type, offset, depth, &member));
    if (remembered)
        *remembered = slot;
    return slot;
}

static Slot slot_within(Type *type, size_t offset, unsigned depth)
{
    if (depth >= DEEPEST_TYPE)
        return (Slot){.kind = SLOT_ANY};
    if (type_has_members(type))
        return slot_of_record(type, offset, depth);
    if (type->size && offset >= type->size)
        return (Slot){.kind = SLOT_EMPTY};
    if (type->size && type->size < type->store->word_bytes)
        return (Slot){.kind = SLOT_NUMBER};
    if (type->kind == TYPE_ARRAY && type->target->size > 1)
        return slot_within(type->target, offset % type->target->size, depth + 1);
    if (type->kind == TYPE_POINTER && offset == 0)
        return (Slot){SLOT_POINTER, .declared = type->target, .pointee = type->target};
    if (type->kind == TYPE_NUMBER && !(type->is_unsigned && type->size == type->store->word_bytes))
        return (Slot){.kind = SLOT_NUMBER};
    return (Slot){.kind = SLOT_ANY};
}

Slot layout_slot(Type *type, size_t offset)
{
    return slot_within(type, offset, 0);
}

const Member *layout_member(Type *type, size_t offset)
{
    const Member *member;

    choose_member(type, offset, 0, &member);
    return member;
}

static bool holds_within(Type *outer, size_t offset, const Type *inner, unsigned depth)
{
    if (outer == inner)
        return offset == 0;
    if (depth == DEEPEST_TYPE)
        return false;
    if (outer->kind == TYPE_ARRAY)
        return outer->target->size && (!outer->size || offset < outer->size) &&
               holds_within(outer->target, offset % outer->target->size, inner, depth + 1);
    for (size_t i = 0; i < array_size(library_members(outer)); i++) {
        const Member *member = ARRAY_AT(Member, outer->members, i);

        if (may_cover(outer, member, offset) &&
            holds_within(layout_member_type(outer, member), offset - member->offset, inner,
                         depth + 1))
            return true;
    }
    return false;
}

bool layout_holds(Type *outer, size_t offset, const Type *inner)
{
    return holds_within(outer, offset, inner, 0);
}

Type *layout_tail(Type *type, size_t *offset)
{
    *offset = 0;
    for (unsigned depth = 0; type->kind == TYPE_RECORD && depth < DEEPEST_TYPE; depth++) {
        const Member *last = array_last(library_members(type));

        if (!last)
            return NULL;
        *offset += last->offset;
        type = layout_member_type(type, last);
    }
    return type->kind == TYPE_ARRAY && !type->size && type->target->size ? type->target : NULL;
}

bool layout_is_link(Type *type)
{
    for (size_t at = 0; at < MIN(type->size, LARGEST_REMEMBERED); at += type->store->word_bytes) {
        if (layout_slot(type, at).declared == type)
            return true;
    }
    return false;
}
