/* For libFuzzer: reads a profile and, if it is accepted, runs every command on it. */
#include "report/profile/reader.h"

#include "blame/view.h"
#include "report/commands/commands.h"
#include "report/profile/tail_calls.h"
#include "report/symbols/debug_files.h"

/* The program keeps what it reads until it exits. */
const char *sanitizer_options(void) __asm__("__asan_default_options");
const char *sanitizer_options(void)
{
    return "detect_leaks=0";
}

int LLVMFuzzerTestOneInput(const UChar *data, size_t size)
{
    static int (*const commands[])(OutputFile *, const Profile *) = {
        command_top,   command_massif, command_callgrind, command_folded,
        command_pprof, command_html,   command_diff,      command_why};
    FILE *file = fmemopen((void *)data, size, "rb");
    Profile profiles[2] = {{.path = "input"}};
    const char *problem = profile_read(file, profiles);

    fclose(file);
    if (problem)
        return 0;
    debug_places.sysroot = "/dev/null"; /* So that no file is read. */
    view_options.depth = 200;
    profile_restore_tail_calls(profiles);
    profiles[1] = profiles[0];
    options_apply_to(profiles);
    for (UInt i = 0; i < COUNT_OF(commands) - !profiles->holdings.chains; i++) {
        g_autoptr(GString) bytes = g_string_new(NULL);

        commands[i](&(OutputFile){bytes}, profiles);
    }
    return 0;
}
