#include "record/resources/open_descriptors.h"

#include "core/base/tree.h"

typedef struct {
    TreeNode node; /* Keyed by its number, which dup2 can make as high as the limit. */
    SiteId site;
} Descriptor;

static Tree descriptors;

void descriptors_note_close(unsigned first, unsigned last)
{
    for (Descriptor *one; (one = tree_at_or_above(&descriptors, first)) && one->node.key <= last;) {
        resource_remove(RESOURCE_DESCRIPTORS, one->site, 1);
        tree_remove(&descriptors, &one->node);
        platform_release(one);
    }
}

void descriptors_keep_only(bool (*is_open)(int number))
{
    Addr number = 0;

    for (const Descriptor *one; (one = tree_at_or_above(&descriptors, number)); number++) {
        if (!is_open((int)(number = one->node.key)))
            descriptors_note_close(number, number);
    }
}

void descriptor_note_open(int number, ContextId context)
{
    if (number < 0)
        return;
    Descriptor *opened = NEW(Descriptor);

    descriptors_note_close(number, number);
    *opened = (Descriptor){{.key = number}, resource_site(RESOURCE_DESCRIPTORS, context)};
    tree_add(&descriptors, &opened->node);
    resource_add(RESOURCE_DESCRIPTORS, opened->site, 1);
}
