#include "valgrind/walks/name_client.h"

#include "core/answers/pointer_names.h"
#include "core/base/text.h"
#include "valgrind/confinement/confinement.h"
#include "valgrind/platform/core_errors.h"

enum { PATIENCE_MS = 20000 };

static struct {
    Bool was_started;
    Int process; /* Or 0, if there is nobody to ask. */
    Int questions, answers;
} server;

/* Either end may have the number of a standard stream that the program has closed. */
static void become_server(const HChar *path, Int input, Int output)
{
    const HChar *arguments[] = {path, "--serve-names", NULL};
    enum { FIRST_FREE = 3 };

    input = (Int)sr_Res(system_call(__NR_fcntl, input, VKI_F_DUPFD, FIRST_FREE));
    output = (Int)sr_Res(system_call(__NR_fcntl, output, VKI_F_DUPFD, FIRST_FREE));
    VG_(dup2)(input, 0);
    VG_(dup2)(output, 1);
    VG_(close)(2);
    system_call(__NR_execve, (UWord)path, (UWord)arguments, (UWord)(const HChar *[]){NULL});
    VG_(exit)(1);
}

static void start_server(void)
{
    const HChar *path = text_format("%s/leakwalk-report", VG_(libdir));
    struct vg_stat status;
    Int to[2];
    Int from[2];

    server.was_started = True;
    if (confinement_has_begun() || sr_isError(VG_(stat)(path, &status)) || VG_(pipe)(to) != 0)
        return;
    if (VG_(pipe)(from) == 0) {
        Int child = VG_(fork)();

        if (child == 0) {
            VG_(close)(to[1]);
            become_server(path, to[0], from[1]);
        }
        server.process = MAX(child, 0);
        server.answers = from[0];
        VG_(close)(from[1]);
    }
    /* The other end stays open, so that a question to a server that has failed is no signal. */
    server.questions = to[1];
}

void name_client_finish(void)
{
    if (!server.process)
        return;
    system_call(__NR_kill, server.process, VKI_SIGKILL, 0);
    VG_(waitpid)(server.process, NULL, 0);
    server.process = 0;
}

static const HChar *read_answer(void)
{
    struct vki_pollfd wanted = {server.answers, VKI_POLLIN, 0};
    Buffer answer = buffer_start();
    HChar character = 1;

    while (sr_Res(VG_(poll)(&wanted, 1, PATIENCE_MS)) == 1 &&
           VG_(read)(server.answers, &character, 1) == 1 && character)
        buffer_add(&answer, character);
    const HChar *text = text_finish(&answer);

    if (character)
        name_client_finish();
    return character ? "" : text;
}

static void send_field(const HChar *text)
{
    VG_(write)(server.questions, text ?: "", (Int)VG_(strlen)(text ?: "") + 1);
}

/* An answer starts with '=', unless it is NULL. */
static const HChar *ask(const HChar *question, const CodeObject *object, Addr address,
                        const HChar *detail)
{
    if (!server.was_started && program_has_ended())
        start_server();
    if (!server.process)
        return NULL;
    send_field("object");
    send_field(object->path);
    send_field(object->identity.build_id);
    send_field(object->identity.debug_link);
    send_field(text_brief("%u", object->identity.debug_link_crc));
    send_field(text_brief("%u", object->identity.text_checksum));
    send_field(question);
    send_field(text_brief("%lu", address));
    send_field(detail);
    send_field("reply");
    const HChar *answer = read_answer();

    return *answer == '=' ? text_intern(answer + 1) : NULL;
}

static const HChar *ask_variable(const CodeObject *object, Addr address, unsigned frame)
{
    return ask("variable", object, address, text_brief("%u", frame));
}

static const HChar *ask_field(const CodeObject *object, Addr address, size_t offset)
{
    return ask("field", object, address, text_brief("%lu", (UWord)offset));
}

static const HChar *ask_constant(const CodeObject *object, Addr address, const HChar *name)
{
    return ask("constant", object, address, name);
}

void name_client_init(void)
{
    static const PointerNamer namer = {ask_variable, ask_field, ask_constant};

    pointer_namer = &namer;
}
