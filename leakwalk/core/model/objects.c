#include "core/model/objects.h"

Table all_objects;

CodeObject *object_add(CodeObject object)
{
    object.id = table_append(&all_objects, sizeof object);
    return memcpy(object_by_id(object.id), &object, sizeof object);
}
