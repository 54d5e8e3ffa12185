#include "core/model/resources.h"

const ResourceNames resource_names[RESOURCES] = {
    [RESOURCE_HEAP] = {"heap", "block", "on the heap", true},
    [RESOURCE_ANONYMOUS] = {"mapped", "mapping", "of anonymous memory", true},
    [RESOURCE_FILES] = {"mapped-files", "mapping", "of files", true},
    [RESOURCE_THREADS] = {"unjoined", "thread", "ended and never joined", false},
    [RESOURCE_DESCRIPTORS] = {"descriptors", "descriptor", "open", false},
};

static BriefText brief_items(Resource resource, Long number)
{
    return brief_format("%s%s", resource_names[resource].item,
                        plural(number < 0 ? -number : number));
}

BriefText brief_unit(Resource resource, Long number)
{
    return resource_names[resource].has_bytes ? (BriefText){"B"} : brief_items(resource, number);
}

BriefText brief_amount(Resource resource, Share share)
{
    if (!resource_names[resource].has_bytes)
        return brief_format("%s %s", text_number(share.bytes), text_unit(resource, share.bytes));
    return brief_format("%s B in %s %s", text_number(share.bytes), text_number(share.blocks),
                        brief_items(resource, share.blocks).text);
}
