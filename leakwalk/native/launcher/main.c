/* leakwalk-native, which `leakwalk --native` runs from the folder of the libraries. It checks the
 * options and the program, starts the listener, and becomes the program, with the library
 * preloaded. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/options/command_line.h"
#include "native/asking/ask.h"
#include "native/asking/top.h"
#include "native/attach/attach.h"
#include "native/inspect/inspect.h"
#include "native/launcher/listener.h"
#include "native/launcher/program.h"
#include "native/launcher/supervisor.h"
#include "native/observer/base/host.h"
#include "native/observer/serving/observer.h"
#include "native/shared/cell_layout.h"
#include "native/shared/target.h"
#include "record/saving/file_names.h"

static void write_to_standard_output(Output *out, const char *bytes, size_t count)
{
    (void)out;
    write_whole(STDOUT_FILENO, bytes, count);
}

static void answer_if_question(const char *argument)
{
    if (strcmp(argument, "--version") == 0)
        puts("leakwalk " PACKAGE_VERSION);
    else if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0)
        options_print_help(&(Output){write_to_standard_output});
    else
        return;
    exit(0);
}

/* Gives the rest of the arguments. Cut stacks may take half as many sites again. */
static char **read_options(char **arguments)
{
    options_start((OptionHost){FOR_NATIVE, TARGET_NAME, ADDRESS_MASK, .folder = getcwd(NULL, 0)});
    for (; *arguments && **arguments == '-' && strcmp(*arguments, "--") != 0; arguments++) {
        answer_if_question(*arguments);
        if (strcmp(*arguments, "--native") != 0)
            options_take(*arguments);
    }
    options_settle();
    options.most_contexts = MIN(options.most_contexts, (1 << CELL_SITE_BITS) / 5 * 3);
    return arguments + (*arguments && strcmp(*arguments, "--") == 0);
}

/* Each observer adds to it. */
static void empty_log_file(void)
{
    const char *problem = NULL;
    const char *path = options.log_file ? file_name_expand(options.log_file, &problem) : NULL;
    int flags = O_WRONLY | O_CREAT | (path && text_starts_with(path, "/dev/") ? 0 : O_TRUNC);

    if (problem)
        platform_refuse_option("--log-file", text_format("That is no file name: %s.", problem));
    if (path && close(open(path, flags, 0644)) != 0)
        platform_refuse_option("--log-file", text_format("Cannot write %s.", path));
}

static const char *library_in(const char *folder, const char *kind, const char *target)
{
    const char *path = text_format("%s/leakwalk-native-%s%s.so", folder, kind, target);

    if (access(path, R_OK) != 0)
        fail(1, "this leakwalk has no native recorder for %s: %s is missing", target, path);
    return path;
}

/* An emulator must not preload the library into itself, and must keep the program's memory apart
 * from its own, as it does unasked for a 32-bit program. */
static void run_emulated(const char *emulator, Program program, char **arguments,
                         const char *preload)
{
    const char *reserved[] = {"-R", text_format("%llu", EMULATED_BYTES)};
    const char *start[] = {"-E", text_format("LD_PRELOAD=%s", preload), program.path};
    Array *command = NEW_ARRAY(const char *);

    array_add(command, &emulator);
    if (sizeof(Addr) == sizeof(ULong))
        array_add_many(command, reserved, COUNT_OF(reserved));
    array_add_many(command, start, COUNT_OF(start));
    do
        array_add(command, ++arguments);
    while (*arguments);
    unsetenv("LEAKWALK_NATIVE_EMULATOR");
    execvp(emulator, command->elements);
}

static void launch(const char *folder, char **arguments)
{
    const char *emulator = getenv("LEAKWALK_NATIVE_EMULATOR");
    Program program = program_examine(*arguments);
    const char *preload = library_in(folder, "", program.target);
    Settings settings = observer_settings();

    if (program.has_allocator_library)
        preload = text_format("%s:%s", preload, library_in(folder, "new-", program.target));
    if (getenv("LD_PRELOAD"))
        preload = text_format("%s %s", preload, getenv("LD_PRELOAD"));
    family_create();
    if (program.is_go && settings.error_status && settings.checks_leaks)
        supervisor_fork();
    observer_check_files(getpid());
    empty_log_file();
    if (getpid() == 1 && !options.write_every_ms && !options.is_quiet)
        print(platform_log(),
              "Note: this is a container's first process, and the observer dies with "
              "it. --write-every keeps the files current, in case it is killed.\n");
    listener_start(&settings, emulator);
    setenv(SETTINGS_VARIABLE, text_hexadecimal((const uint8_t *)&settings, sizeof settings), true);
    if (emulator) {
        run_emulated(text_intern(emulator), program, arguments, preload);
    } else {
        setenv("LD_PRELOAD", preload, true);
        execvp(program.path, arguments);
    }
    fail(126, "cannot run %s: %s", program.path, strerror(errno));
}

int main(int count, char **arguments)
{
    const char *own = *arguments;

    (void)count;
    arguments = read_options(arguments + 1);
    if (options.inspects)
        return inspect(arguments);
    inspect_refuse_its_options();
    if (options.asked_process)
        return ask((int)options.asked_process, arguments);
    if (options.watched_process && *arguments)
        fail(1, "--top takes no question; use --ask");
    if (options.watched_process)
        return top((int)options.watched_process);
    if (!*arguments == !options.attached_process)
        fail(1, "give --native either a program or --pid; try --native --help");

    const char *folder =
        options_absolute_path(text_intern_part(own, MAX(text_file_name(own) - own, 1) - 1));

    if (options.attached_process) {
        empty_log_file();
        return attach((int)options.attached_process,
                      (Libraries){library_in(folder, "", TARGET_NAME),
                                  library_in(folder, "new-", TARGET_NAME)});
    }
    launch(folder, arguments);
}
