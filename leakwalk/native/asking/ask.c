#include "native/asking/ask.h"

#include <errno.h>
#include <stdio.h>

#include "core/base/text.h"
#include "core/options/options.h"
#include "core/saving/file.h"
#include "core/saving/scratch.h"
#include "native/asking/connection.h"
#include "native/observer/base/host.h"
#include "record/heap/recording.h"
#include "record/questions/file_answers.h"
#include "record/saving/file_names.h"

static const char *question_of(char **words)
{
    Buffer question = buffer_start();

    for (; *words; words++)
        print(&question.out, "%s ", *words);
    return text_finish(&question);
}

/* The name comes from the question, and never from the process. %n is the first that is free. */
static const char *path_for(FileName name)
{
    const char *problem;

    if (!name.is_pattern)
        return options_absolute_path(name.text);
    for (const char *path, *taken = NULL;; taken = path) {
        if (!(path = file_name_expand(name.text, &problem)))
            fail(1, "error: cannot write %s: %s", name.text, problem);
        if (!file_exists(path) || (taken && strcmp(path, taken) == 0))
            return path;
    }
}

static void copy_content(Output *out, const void *content)
{
    scratch_copy((ScratchFile *)content, out);
}

static void save(const char *path, ScratchFile *content)
{
    const char *error = scratch_error(content) ?: file_write(path, copy_content, content);

    if (error)
        fail(1, "error: cannot write %s: %s", path, error);
    if (!file_names_descriptor(path))
        printf("Wrote %s\n", text_escaped(path, ""));
}

int ask(int pid, char **words)
{
    const char *question = question_of(words);
    FileName name = file_answer_name(question);
    Connection connection;

    recording.run.pid = pid;
    connection_find_process(pid);

    const char *path = name.text ? path_for(name) : NULL;
    ScratchFile *content = path ? scratch_open(path) : NULL;

    if (path && !content)
        fail(1, "error: cannot make a file beside %s, nor in the temporary folder", path);

    bool has_succeeded =
        connection_ask(&connection, question, content ? scratch_output(content) : NULL);

    connection_print(&connection);
    if (has_succeeded && content && connection.reader.has_file)
        save(path, content);
    connection_close(&connection);
    scratch_close(content);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail(1, "error: cannot print the answer: %s", strerror(errno));
    return !has_succeeded;
}
