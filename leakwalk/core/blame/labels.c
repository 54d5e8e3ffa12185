#include "core/blame/labels.h"

#include "core/base/text.h"
#include "core/blame/names.h"

bool labels_shorten_templates, labels_name_start_up;

const char *label_address(const CodeObject *object, Addr address)
{
    if (!object)
        return text_format("0x%lx", address);
    return text_escaped(
        text_format("%s+0x%lx", text_file_name(object->path), address - object->bias), "");
}

static const char *plain_function(const SourceFrame *frame)
{
    if (frame->function)
        return labels_shorten_templates ? name_with_empty_templates(frame->function)
                                        : frame->function;
    const char *remark = frame->kind == SOURCE_INLINED ? "inlined at " : "";
    return text_format("%s%s", frame->object ? remark : "generated code at ",
                       label_address(frame->object, frame->address));
}

const char *label_function(SourceFrame *frame)
{
    return frame->function_label = frame->function_label ?: text_escaped(plain_function(frame), "");
}

const char *label_frame(SourceFrame *frame)
{
    if (frame->label)
        return frame->label;
    const char *function = plain_function(frame);
    const char *mark = frame->left_by_tail_call ? " [tail call]" : "";

    if (frame->file)
        function = text_format("%s%s (%s:%u)", function, mark, frame->shown_file, frame->line);
    else if (frame->object)
        function = text_format("%s%s (in %s)", function, mark, frame->object->path);
    else if (frame->language)
        function = text_format("%s (in %s)", function, frame->language);
    return frame->label = text_escaped(function, "");
}

/* An object's bare path would have callgrind_annotate take the object for source. */
const char *label_path(const SourceFrame *frame)
{
    const char *path = frame->file;

    if (!frame->file || !frame->line)
        path = frame->object ? text_format("(in %s)", text_file_name(frame->object->path))
                             : "(no file)";
    else if (frame->file[0] != '/' && frame->directory)
        path = text_format("%s/%s", frame->directory, frame->file);
    return text_escaped(path, "");
}

const char *label_class(const char *name)
{
    return text_escaped(labels_shorten_templates ? name_with_empty_templates(name) : name, "");
}

const char *label_global(const char *symbol, size_t offset)
{
    const char *name = platform_demangle(text_intern_part(symbol, strcspn(symbol, "@")));

    name = name_without_abi_tags(name);
    return offset ? text_format("%s+%zu", name, offset) : name;
}
