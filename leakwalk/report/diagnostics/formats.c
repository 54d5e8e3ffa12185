#include "report/diagnostics/formats.h"

#include "core/blame/labels.h"
#include "core/options/report_options.h"
#include "report/symbols/source_paths.h"

/* Code that has no line is put down to its object, and the rest to leakwalk, as a linker would. */
static const char *gnu_place(SourceFrame *frame)
{
    const char *path = frame ? source_path(frame) : NULL;

    if (path)
        return text_format("%s:%u", text_escaped(path, ""), frame->line);
    return frame && frame->object ? text_escaped(frame->object->path, "") : "leakwalk";
}

static void gnu_write_stack(Output *out, View view)
{
    unsigned frames = 1;

    for (; view_frame(view) && frames < MAX(report_options.leak_frames, 2U);
         view = view_outer(view)) {
        SourceFrame *frame = view_frame(view);

        if (frame->kind != SOURCE_NOTE)
            print(out, "%s: note: %s %s\n", gnu_place(frame),
                  frames++ == 1 ? "allocated in" : "called from", label_function(frame));
    }
}

void gnu_write(Output *out, const Diagnostics *diagnostics, const Diagnostic *diagnostic)
{
    const char *place = gnu_place(diagnostic->place);
    const char *variable = diagnostic_variable(diagnostic);

    print(out, "%s: %s: %s%s [%s]\n", place, diagnostic->is_error ? "error" : "warning",
          variable ? text_format("'%s': ", variable) : "", diagnostic->sentence, diagnostic->rule);
    for (size_t i = 0; i < array_size(diagnostic->details); i++)
        print(out, "%s: note: %s\n", place, *ARRAY_AT(const char *, diagnostic->details, i));
    gnu_write_stack(out, diagnostic->allocation);
    print(out, "%s: note: %s\n", place, diagnostic_runs_text(diagnostics, diagnostic));
}

void diagnostics_write(Output *out, const Diagnostics *diagnostics)
{
    if (report_options.format == FORMAT_SARIF)
        sarif_write(out, diagnostics);
    else if (report_options.format == FORMAT_JUNIT)
        junit_write(out, diagnostics);
    for (size_t i = 0; report_options.format == FORMAT_GNU && i < array_size(diagnostics->all); i++)
        gnu_write(out, diagnostics, diagnostic_at(diagnostics, i));
}
