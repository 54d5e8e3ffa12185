#include "report/diagnostics/diagnostics.h"

#include "core/answers/pointer_names.h"
#include "core/graph/inlining.h"
#include "core/options/report_options.h"

const Clue *diagnostic_clue(const Diagnostic *diagnostic)
{
    const Clue *clue = array_size(diagnostic->clues) ? array_at(diagnostic->clues, 0) : NULL;

    return clue && !context_is_root(clue->context) && clue->kind != NOTE_NOT_KNOWN &&
                   clue->kind != NOTE_IN_POOL && clue->kind != NOTE_OTHERS_RELEASED
               ? clue
               : NULL;
}

View diagnostic_view(const Diagnostic *diagnostic)
{
    const Clue *clue = diagnostic_clue(diagnostic);

    return clue ? clue_view(clue) : diagnostic->allocation;
}

const char *diagnostic_variable(const Diagnostic *diagnostic)
{
    const Clue *clue = diagnostic_clue(diagnostic);
    const char *name = clue ? clue_pointer_name(clue) : NULL;

    return name ? text_escaped(name, "") : NULL;
}

const char *diagnostic_command(const Diagnostics *diagnostics, const Diagnostic *diagnostic,
                               size_t index)
{
    return *ARRAY_AT(const char *, diagnostics->commands,
                     *ARRAY_AT(unsigned, diagnostic->runs, index));
}

const char *diagnostic_runs_text(const Diagnostics *diagnostics, const Diagnostic *diagnostic)
{
    enum { MOST_NAMED = 5 };
    size_t count = diagnostic->runs->count;
    size_t named = report_options.is_verbose ? count : MIN(count, MOST_NAMED);
    Buffer text = buffer_start();

    print(&text.out, "In %zu of %zu run%s", count, diagnostics->commands->count,
          plural(diagnostics->commands->count));
    for (size_t i = 0; i < named; i++)
        print(&text.out, "%s %s", i ? "," : ":", diagnostic_command(diagnostics, diagnostic, i));
    if (named < count)
        print(&text.out, " and %zu more", count - named);
    return text_finish(&text);
}

size_t diagnostics_count_errors(const Diagnostics *diagnostics)
{
    size_t count = 0;

    for (size_t i = 0; i < array_size(diagnostics->all); i++)
        count += diagnostic_at(diagnostics, i)->is_error;
    return count;
}
