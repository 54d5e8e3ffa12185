#include "blame/labels.h"

#include "base/text.h"
#include "blame/names.h"

Bool labels_shorten_templates;

const HChar *label_address(const CodeObject *object, Addr address)
{
    if (!object)
        return text_format("0x%lx", address);
    return text_escaped(
        text_format("%s+0x%lx", text_file_name(object->path), address - object->bias), "");
}

static const HChar *plain_function(const SourceFrame *frame)
{
    if (frame->function)
        return labels_shorten_templates ? name_with_empty_templates(frame->function)
                                        : frame->function;
    const HChar *remark = frame->kind == SOURCE_INLINED ? "inlined at " : "";
    return text_format("%s%s", frame->object ? remark : "generated code at ",
                       label_address(frame->object, frame->address));
}

const HChar *label_function(SourceFrame *frame)
{
    return frame->function_label = frame->function_label ?: text_escaped(plain_function(frame), "");
}

const HChar *label_frame(SourceFrame *frame)
{
    if (frame->label)
        return frame->label;
    const HChar *function = plain_function(frame);
    const HChar *mark = frame->left_by_tail_call ? " [tail call]" : "";

    if (frame->file)
        function = text_format("%s%s (%s:%u)", function, mark, frame->shown_file, frame->line);
    else if (frame->object)
        function = text_format("%s%s (in %s)", function, mark, frame->object->path);
    return frame->label = text_escaped(function, "");
}

/* An object's bare path would have callgrind_annotate take the object for source. */
const HChar *label_path(const SourceFrame *frame)
{
    const HChar *path = frame->file;

    if (!frame->file || !frame->line)
        path = frame->object ? text_format("(in %s)", text_file_name(frame->object->path))
                             : "(no file)";
    else if (frame->file[0] != '/' && frame->directory)
        path = text_format("%s/%s", frame->directory, frame->file);
    return text_escaped(path, "");
}
