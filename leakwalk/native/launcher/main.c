/* leakwalk-native, which `leakwalk --native` runs from the folder of the libraries. It checks the
 * options and the program, and then becomes the program, with the recorder preloaded. */
#include "core/base/run_values.h"
#include "core/base/text.h"
#include "native/host/host.h"
#include "native/host/target.h"
#include "native/launcher/program.h"
#include "native/options/options.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Leaves `arguments` at the program. */
static const char *gather_options(char ***arguments)
{
    Buffer all = buffer_start();

    print(&all.out, "--started-in=%s" OPTION_END "--first-process=%d" OPTION_END,
          getcwd(NULL, 0) ?: ".", getpid());
    while (**arguments && ***arguments == '-') {
        const char *argument = *(*arguments)++;

        if (strcmp(argument, "--") == 0)
            break;
        answer_if_question(argument);
        if (strcmp(argument, "--native") != 0)
            print(&all.out, "%s" OPTION_END, argument);
    }
    return text_finish(&all);
}

static void read_options(void *all)
{
    options_read(all);
}

/* Before the run, and not after it. */
static void check_writable(const char *file)
{
    const char *path = file ? file_name_for_process(file, getpid()) : NULL;
    int made = path ? open(path, O_WRONLY | O_CREAT | O_EXCL, 0600) : -1;
    struct stat64 status;

    if (!path || (made >= 0 && close(made) == 0 && unlink(path) == 0))
        return;
    if (errno == EEXIST && stat64(path, &status) == 0 && S_ISDIR(status.st_mode))
        errno = EISDIR;
    if (errno != EEXIST || (access(path, W_OK) != 0 && errno != ENOENT))
        fail(1, "cannot write %s: %s", path, strerror(errno));
}

static const char *library_in(const char *folder, const char *kind, const char *target)
{
    const char *path = text_format("%s/leakwalk-native-%s%s.so", folder, kind, target);

    if (access(path, R_OK) != 0)
        fail(1, "this leakwalk has no native recorder for %s: %s is missing", target, path);
    return path;
}

/* The process's own standard error may be a file, or closed, so it writes to ours. */
static void attach(const char *folder, const char *all)
{
    const char *command = text_format("%s/leakwalk-attach", folder);

    fcntl(STDERR_FILENO, F_SETFL, fcntl(STDERR_FILENO, F_GETFL) | O_APPEND);
    if (!options.log_file)
        all = text_format("%s--command-log=/proc/%d/fd/2" OPTION_END, all, getpid());
    execl(command, command, text_format("%u", options.attached_process),
          library_in(folder, "", TARGET_NAME),
          text_format("%s--first-process=%u" OPTION_END, all, options.attached_process), NULL);
    fail(1, "cannot run %s: %s", command, strerror(errno));
}

/* An emulator must not preload the library into itself. */
static void run(Program program, char **arguments, const char *preload)
{
    const char *emulator = getenv("LEAKWALK_NATIVE_EMULATOR");
    Array *command = NEW_ARRAY(const char *);

    if (!emulator) {
        setenv("LD_PRELOAD", preload, true);
        execvp(program.path, arguments);
        return;
    }
    const char *start[] = {text_intern(emulator), "-E", text_format("LD_PRELOAD=%s", preload),
                           program.path};
    array_add_many(command, start, COUNT_OF(start));
    do
        array_add(command, ++arguments);
    while (*arguments);
    unsetenv("LEAKWALK_NATIVE_EMULATOR");
    execvp(start[0], command->elements);
}

static void launch(const char *folder, const char *all, char **arguments)
{
    Program program = program_examine(*arguments);
    const char *preload = library_in(folder, "", program.target);

    if (program.has_allocator_library)
        preload = text_format("%s:%s", preload, library_in(folder, "new-", program.target));
    if (getenv("LD_PRELOAD"))
        preload = text_format("%s %s", preload, getenv("LD_PRELOAD"));
    setenv(OPTIONS_VARIABLE, all, true);
    run(program, arguments, preload);
    fail(126, "cannot run %s: %s", program.path, strerror(errno));
}

int main(int count, char **arguments)
{
    const char *own = *arguments++;
    const char *all = gather_options(&arguments);
    const char *refusal = host_attempt(read_options, (void *)all);

    (void)count;
    if (refusal)
        fail(1, "%s", refusal);
    if (!*arguments == !options.attached_process)
        fail(1, "give --native either a program or --pid; try --native --help");
    check_writable(options.massif_file);
    check_writable(options.profile_file);
    check_writable(options.log_file);
    if (options.log_file && !text_starts_with(options.log_file, "/dev/"))
        close(open(file_name_for_process(options.log_file, getpid()), O_WRONLY | O_TRUNC));

    const char *folder =
        options_absolute_path(text_intern_part(own, MAX(text_file_name(own) - own, 1) - 1));
    if (options.attached_process)
        attach(folder, all);
    launch(folder, all, arguments);
}
