#include "report/html/use_data.h"

void use_data_add(json_object *run, StackTable *stacks, const UseProfile *use)
{
    if (!use->groups)
        return;
    json_object *object = json_add_object(run, "use");
    Column *numbers = column_in(object, "stacks");
    Column *bytes = column_in(object, "bytes");
    Column *blocks = column_in(object, "blocks");
    Column *smallest = column_in(object, "smallest");
    Column *largest = column_in(object, "largest");
    Column *digits = column_in(object, "lifetimeDigits");
    Column *kinds = column_in(object, "kinds");
    Column *fates = column_in(object, "fates");

    for (size_t i = 0; i < array_size(use->groups); i++) {
        const UseGroup *group = ARRAY_AT(UseGroup, use->groups, i);

        column_add(numbers, stack_number(stacks, group->share.context));
        column_add(bytes, group->share.bytes);
        column_add(blocks, group->share.blocks);
        column_add(smallest, (Long)group->sizes.smallest);
        column_add(largest, (Long)group->sizes.largest);
        column_add(digits, group->lifetime_class);
        column_add(kinds, group->kind);
        column_add(fates, group->fate);
    }
}
