#include "core/options/styles.h"

#include "core/blame/labels.h"
#include "core/options/command_line.h"
#include "core/verdict/source_lines.h"

VerdictStyle verdict_style_for(int descriptor)
{
    const char *refusal = host_variable("NO_COLOR") ?: "";
    const char *terminal = host_variable("TERM") ?: "dumb";

    return (VerdictStyle){
        .shows_source = true,
        .uses_colour = !*refusal && strcmp(terminal, "dumb") != 0 && host_is_terminal(descriptor),
        .has_whole_names = option_was_given("--shorten-templates") && !labels_shorten_templates};
}
