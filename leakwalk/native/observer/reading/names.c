/* report/symbols/name_server.h describes the questions and the answers. */
#include "native/observer/reading/names.h"

#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/answers/code_reader.h"
#include "core/base/text.h"
#include "core/blame/source_frame.h"
#include "core/model/pools.h"
#include "core/model/symbol_names.h"
#include "core/options/options.h"
#include "native/observer/reading/objects.h"
#include "record/python/stacks.h"

/* So many bytes of questions fit in the socket, so we never wait to send while the server does. */
enum { MOST_AT_ONCE = 32 << 10 };

static struct {
    bool was_started;
    int process, socket;      /* The socket is negative if there is nobody to ask. */
    Buffer questions;         /* Not yet sent. */
    const CodeObject *object; /* That they are about. */
    char buffer[4096];
    ssize_t used, length;
} server;

/* What was asked for ahead of its use. */
typedef struct {
    HashNode node; /* Keyed by address. */
    const CodeObject *object;
    Array *frames;
} Answer;

typedef struct {
    HashNode node; /* Keyed by the interned symbol. */
    const char *name;
} Demangled;

static HashTable answers, all_demangled;
static unsigned answers_read; /* The rest are awaited. */
static unsigned calls_asked;

static void start_server(void)
{
    char *const arguments[] = {(char *)options.report_program, "--serve-names", NULL};
    posix_spawn_file_actions_t actions;
    int ends[2];

    server.was_started = true;
    server.socket = -1;
    server.questions = buffer_start();
    if (!options.reads_lines || !options.report_program ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (posix_spawn(&server.process, *arguments, &actions, NULL, arguments, (char *[]){NULL}) != 0)
        server.process = 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    server.socket = ends[0];
}

static void hang_up(void)
{
    close(server.socket);
    server.socket = -1;
}

void names_finish(void)
{
    if (!server.was_started)
        return;
    if (server.socket >= 0)
        hang_up();
    if (server.process > 0 && kill(server.process, SIGKILL) == 0)
        waitpid(server.process, NULL, 0);
    buffer_destroy(&server.questions);
    memset(&server, 0, sizeof server);
}

void names_leave_to_parent(void)
{
    server.process = 0;
    names_finish();
}

PRINTF_LIKE(1, 2) static void ask(const char *format, ...)
{
    va_list arguments;

    if (!server.was_started)
        start_server();
    va_start(arguments, format);
    platform_print(&server.questions.out, format, arguments);
    va_end(arguments);
}

static void send_questions(void)
{
    ask("reply%c", 0);

    Array *bytes = server.questions.bytes;
    if (server.socket >= 0 &&
        send(server.socket, bytes->elements, bytes->count, MSG_NOSIGNAL) != (ssize_t)bytes->count)
        hang_up();
    array_truncate(bytes, 0);
}

/* NULL if the field is empty, or there is no answer. */
static const char *read_field(void)
{
    Buffer field = buffer_start();

    if (array_size(server.questions.bytes))
        send_questions();
    while (server.socket >= 0) {
        if (server.used == server.length) {
            server.used = 0;
            if ((server.length = read(server.socket, server.buffer, sizeof server.buffer)) <= 0) {
                hang_up();
                break;
            }
        }
        if (!server.buffer[server.used++])
            break;
        buffer_add(&field, server.buffer[server.used - 1]);
    }
    const char *text = text_finish(&field);
    return *text && server.socket >= 0 ? text : NULL;
}

static unsigned read_number(void)
{
    return strtoul(read_field() ?: "0", NULL, 10);
}

static bool can_have_names(const CodeObject *object)
{
    return object && !object->is_replacement;
}

static void ask_about(const char *question, const CodeObject *object, Addr address)
{
    const ObjectIdentity *identity = &object->identity;

    if (object != server.object) {
        ask("object%c%s%c%s%c%s%c%u%c%u%c", 0, object->path, 0, identity->build_id ?: "", 0,
            identity->debug_link ?: "", 0, identity->debug_link_crc, 0, identity->text_checksum, 0);
        ask("open-at%c%s%c", 0, object_open_path(object), 0);
        /* Only the blocks of its start have frames there, and its debug info is large. */
        if (object->interpreter && pools_are_in_use && python_is_all_of(object->path))
            ask("no-lines%c", 0);
    }
    server.object = object;
    ask("%s%c%lu%c", question, 0, address - object->bias, 0);
}

static void ask_for_frames(const CodeObject *object, Addr address)
{
    ask_about("frames", object, address);
}

static Array *read_frames(void)
{
    Array *frames = NEW_ARRAY(SourceFrame);

    for (unsigned count = read_number(); count > 0; count--) {
        SourceFrame frame = {.function = read_field()};

        frame.directory = read_field();
        frame.shown_file = frame.file = read_field();
        frame.line = read_number();
        array_add(frames, &frame);
    }
    return frames;
}

static const char *symbol_at(const CodeObject *object, Addr address)
{
    const ElfSymbol *symbol = object_symbol_at(object, address);

    return symbol ? text_intern(symbol->name) : NULL;
}

static void ask_to_demangle(const char *symbol)
{
    if (symbol && is_mangled_name(symbol) && !hash_find(&all_demangled, (uintptr_t)symbol)) {
        HASH_NODE(Demangled, all_demangled, (uintptr_t)symbol);
        ask("demangle%c%s%c", 0, symbol, 0);
    }
}

/* Of all that were asked for, from a number on. */
static void read_demangled(unsigned first)
{
    for (unsigned number = first; number < all_demangled.count; number++)
        HASH_AT(Demangled, all_demangled, number)->name = read_field();
}

/* The server has no names for a stripped file, whose exported symbols serve instead. */
static void read_answers(void)
{
    unsigned first = answers_read;
    unsigned first_symbol = all_demangled.count;

    for (; answers_read < answers.count; answers_read++)
        HASH_AT(Answer, answers, answers_read)->frames = read_frames();
    for (unsigned number = first; number < answers.count; number++) {
        const Answer *answer = HASH_AT(Answer, answers, number);
        const SourceFrame *caller = array_last(answer->frames);

        if ((!caller || !caller->function) && array_size(server.questions.bytes) < MOST_AT_ONCE)
            ask_to_demangle(symbol_at(answer->object, answer->node.key));
    }
    read_demangled(first_symbol);
}

/* Nearly all will be named, and questions that go together need fewer waits. */
static void ask_about_some_calls(void)
{
    while (calls_asked < all_calls.count && array_size(server.questions.bytes) < MOST_AT_ONCE / 2) {
        const Call *call = call_by_id(calls_asked++);

        if (can_have_names(call->object) && !hash_find(&answers, call->address)) {
            HASH_NODE(Answer, answers, call->address)->object = call->object;
            ask_for_frames(call->object, call->address);
        }
    }
}

void names_finish_asking(void)
{
    read_answers();
    while (options.reads_lines && calls_asked < all_calls.count) {
        ask_about_some_calls();
        read_answers();
    }
}

int names_awaited_socket(void)
{
    return answers_read < answers.count ? server.socket : -1;
}

void names_work_ahead(bool has_answers)
{
    if (has_answers)
        read_answers();
    if (answers_read < answers.count || !options.reads_lines)
        return;
    ask_about_some_calls();
    if (array_size(server.questions.bytes))
        send_questions();
}

static Array *servers_frames(const CodeObject *object, Addr address)
{
    names_finish_asking();

    const Answer *answer = hash_find(&answers, address);

    if (answer && answer->object == object)
        return array_copy(answer->frames);
    ask_for_frames(object, address);
    return read_frames();
}

const char *names_symbol_of(const Call *call)
{
    return symbol_at(call->object, call->address);
}

Array *platform_frames_at(const CodeObject *object, Addr address)
{
    Array *frames =
        can_have_names(object) ? servers_frames(object, address) : NEW_ARRAY(SourceFrame);

    if (!array_size(frames))
        array_add(frames, &(SourceFrame){0});

    SourceFrame *caller = array_last(frames);
    const char *symbol = caller->function ? NULL : symbol_at(object, address);
    if (symbol)
        caller->function = platform_demangle(symbol);
    return frames;
}

void platform_each_function(const CodeObject *object, FunctionVisitor visit, void *data)
{
    const Array *symbols = object_symbols(object);

    for (size_t i = 0; i < array_size(symbols); i++) {
        const ElfSymbol *symbol = array_at(symbols, i);

        if (symbol->is_function && !visit(symbol->name, symbol->start + object->bias, data))
            return;
    }
}

const char *platform_demangle(const char *name)
{
    if (!is_mangled_name(name = text_intern(name)))
        return name;
    read_answers();

    unsigned first = all_demangled.count;

    ask_to_demangle(name);
    read_demangled(first);
    /* Blame passes over operator new by that name. */
    return HASH_NODE(Demangled, all_demangled, (uintptr_t)name)->name
               ?: text_intern(text_starts_with(name, "_Znw")   ? "operator new"
                              : text_starts_with(name, "_Zna") ? "operator new[]"
                                                               : name);
}

Array *names_call_sites(const CodeObject *object, Addr address)
{
    Array *sites = NEW_ARRAY(CallSite);

    if (!can_have_names(object))
        return sites;
    read_answers();
    ask_about("calls", object, address);
    for (unsigned count = read_number(); count > 0; count--) {
        CallSite site = {.address = object->bias + read_number()};

        site.callee = read_field();
        site.is_tail_call = read_number();
        array_add(sites, &site);
    }
    return sites;
}
