/* For libFuzzer: reads a profile and, if it is accepted, runs every command on it. */
#include "core/blame/view.h"
#include "report/commands/commands.h"
#include "report/symbols/debug_files.h"

/* The program keeps what it reads until it exits. */
const char *sanitizer_options(void) __asm__("__asan_default_options");
const char *sanitizer_options(void)
{
    return "detect_leaks=0";
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    static int (*const commands[])(Output *, const Input *) = {
        command_top,   command_massif, command_callgrind, command_folded,
        command_pprof, command_html,   command_diff,      command_why};
    Input inputs[2] = {{.name = "input"}};

    debug_places.sysroot = "/dev/null"; /* So that no file is read. */
    view_options.depth = 200;
    if (input_read(data, size, inputs))
        return 0;
    inputs[1] = inputs[0];
    options_apply_to(&inputs->file.profile);
    for (unsigned i = 0; i < COUNT_OF(commands) - !inputs->file.profile.holdings.chains; i++) {
        g_auto(Buffer) output = buffer_start();

        commands[i](&output.out, inputs);
    }
    return 0;
}
