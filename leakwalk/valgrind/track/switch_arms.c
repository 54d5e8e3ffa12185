#include "valgrind/track/switch_arms.h"

#include "core/answers/pointer_names.h"
#include "core/base/text.h"
#include "valgrind/code/loaded.h"
#include "valgrind/track/sources.h"

typedef struct {
    HashNode node; /* Keyed by the name's token. */
    Bool is_known;
    Long value;
} Constant;

static bool find_constant(const Token *name, Long *value, const void *data)
{
    static HashTable constants;
    Addr at = ((const Scope *)data)->at;
    const CodeObject *object = object_at(at);
    Constant *constant = HASH_NODE(Constant, constants, (Addr)name);

    if (!constant->is_known && pointer_namer) {
        const HChar *text = pointer_namer->constant(object, at - object->bias,
                                                    text_intern_part(name->start, name->length));

        constant->is_known = text != NULL;
        constant->value = text ? VG_(strtoll10)(text, NULL) : 0;
    }
    *value = constant->value;
    return constant->is_known;
}

static TakenArm arm_chosen_by(const CallReading *reading, const FieldUse *load,
                              const HolderBytes *holder)
{
    Addr at = load->spot.instruction;
    Scope scope = scope_of(reading->arena, at, at, True, reading->blocks);
    const Statement *body = sources_outline(&scope);
    const Statement *chooser = body ? outline_at(body, scope.line) : NULL;
    ULong value = 0;

    if (!chooser || chooser->kind != STATEMENT_SWITCH)
        return (TakenArm){0};
    VG_(memcpy)(&value, holder->bytes + load->offset, load->size);
    SwitchArm arm = cases_arm_for(chooser, value, load->size, (Constants){find_constant, &scope});

    return (TakenArm){scope, arm.way_out ? chooser : NULL, arm};
}

TakenArm switch_arms_find(const CallReading *reading, const Array *uses, const HolderBytes *holder)
{
    TakenArm found = {0};

    for (SizeT i = array_size(uses); i-- > 0 && !found.chooser;) {
        const FieldUse *use = array_at(uses, i);

        if (use->spot.is_on_route && !use->is_store && use->size && use->size <= sizeof(Int) &&
            use->offset >= 0 && (UWord)use->offset + use->size <= holder->size)
            found = arm_chosen_by(reading, use, holder);
    }
    return found;
}
