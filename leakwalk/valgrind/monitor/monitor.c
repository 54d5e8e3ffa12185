#include "valgrind/monitor/monitor.h"

#include "core/base/text.h"
#include "valgrind/monitor/commands.h"

typedef struct {
    const HChar *name, *arguments, *meaning;
    void (*run)(HChar *arguments); /* NULL for another form of the command before. */
} Command;

static void command_help(HChar *arguments);

/* Massif's come first, and keep the abbreviations that they have there. */
enum { MASSIF_COMMANDS = 5 };

static const Command commands[] = {
    {"help", "", "this list", command_help},
    {"snapshot", "[FILE]", "write the totals now [massif.vgdb.out]", command_snapshot},
    {"detailed_snapshot", "[FILE]", "the same, with a tree", command_detailed_snapshot},
    {"all_snapshots", "[FILE]", "write the whole profile so far", command_all_snapshots},
    {"xtmemory", "[FILE]", "write an execution tree [xtmemory.kcg.%p.%n]", command_xtmemory},
    {"profile", "[FILE]", "write all, for leakwalk-report [leakwalk.out.%p.%n]", command_profile},
    {"summary", "", "what is lost or keeps growing, and what holds it", command_summary},
    {"top", "[N]", "the lines that hold the most now", command_top},
    {"mark", "[NAME]", "remember this moment", command_mark},
    {"growth", "[NAME] [N]", "the lines that have grown since a mark", command_growth},
    {"block", "ADDR", "the block that holds an address, and its stack", command_block},
    {"stacks", "", "every thread's stack", command_stacks},
    {"threads", "", "live bytes by the thread that allocated them", command_threads},
    {"memory", "", "why the process is bigger than its heap", command_memory},
    {"leak_check", "[WORD...]", "look for lost blocks, with memcheck's words", command_leak_check},
    {"why", "ADDR|FUNCTION", "what holds a block, or a function's blocks", command_why},
    {"why top", "[N]", "the same for the lines that hold the most", NULL},
    {"why growth", "[NAME] [N]", "the same for the lines that have grown", NULL},
    {"why random", "[N] [SEED]", "the same for N random bytes of the heap", NULL},
    {"who_points_at", "ADDR", "every pointer to a block", command_who_points_at},
    {"retainers", "[N]", "the roots and blocks that retain the most", command_retainers},
    {"types", "[N]", "live bytes by C++ class", command_types},
    {"idle", "[NAME] [N]", "the lines whose blocks are held and not used", command_idle},
    {"sample", "FUNCTION", "the first bytes of a few of its blocks", command_sample},
    {"rule", "[RULE]", "list the rules of blame, or add one: alloc-fn=NAME", command_rule},
};

static void command_help(HChar *arguments)
{
    (void)arguments; /* The core's help takes one. */
    VG_(gdb_printf)("\nleakwalk monitor commands:\n");
    for (UInt i = 0; i < COUNT_OF(commands); i++)
        VG_(gdb_printf)("  %-26s %s\n",
                        text_format("%s %s", commands[i].name, commands[i].arguments),
                        commands[i].meaning);
    VG_(gdb_printf)("\n");
}

void monitor_error(const HChar *format, ...)
{
    HChar message[VKI_PATH_MAX + 256];
    va_list arguments;

    va_start(arguments, format);
    VG_(vsnprintf)(message, sizeof message, format, arguments);
    va_end(arguments);
    VG_(gdb_printf)("leakwalk: error: %s\n", text_escaped(message, ""));
}

HChar *monitor_word(HChar **arguments)
{
    HChar *word = text_trim(*arguments);
    HChar *end = word + VG_(strcspn)(word, " \t");

    *arguments = *end ? text_trim(end + 1) : end;
    *end = '\0';
    return *word ? word : NULL;
}

Bool monitor_count(const HChar *word, UInt *count)
{
    enum { MOST = 1000000 };
    ULong number = *count;

    if (word && (!text_to_number(word, MOST, &number) || number == 0)) {
        monitor_error("'%s' is not a number from 1 to %d", word, MOST);
        return False;
    }
    *count = number;
    return True;
}

Bool monitor_address(const HChar *word, Addr *address)
{
    ULong number;

    if (word && text_to_integer(word, ~(Addr)0, &number)) {
        *address = number;
        return True;
    }
    monitor_error("give an address, such as 0x4a5b040");
    return False;
}

Bool monitor_no_more(HChar *arguments)
{
    if (*arguments)
        monitor_error("'%s' is one argument too many; try 'help'", arguments);
    return !*arguments;
}

const Mark *monitor_mark_and_count(HChar *arguments, UInt *count)
{
    const HChar *name = monitor_word(&arguments);
    const HChar *number = monitor_word(&arguments);

    if (name && !number && VG_(isdigit)(name[0]) && !mark_find(name)) {
        number = name;
        name = NULL;
    }
    if (!monitor_count(number, count) || !monitor_no_more(arguments))
        return NULL;
    if (!mark_find(name))
        monitor_error("there is no mark%s%s; set one with 'mark'", name ? " called " : "",
                      name ?: "");
    return mark_find(name);
}

void monitor_report_file(const HChar *path, const HChar *error)
{
    if (error)
        monitor_error("cannot write %s: %s", path, error);
    else
        VG_(gdb_printf)("Wrote %s\n", text_escaped(path, ""));
}

static const Command *command_named(const HChar *word)
{
    const Command *found = NULL;
    UInt matches = 0;

    for (UInt i = 0; i < COUNT_OF(commands); i++) {
        if (!commands[i].run || !text_starts_with(commands[i].name, word))
            continue;
        if (found && commands[i].run == command_rule)
            continue; /* "r" stays short for retainers. */
        found = &commands[i];
        if (i < MASSIF_COMMANDS || VG_(strcmp)(word, found->name) == 0)
            return found;
        matches++;
    }
    if (matches != 1)
        monitor_error("'%s' is %s; try 'help'", word, matches ? "ambiguous" : "not a command");
    return matches == 1 ? found : NULL;
}

void monitor_run(const HChar *line)
{
    HChar *copy = text_copy(line);
    HChar *arguments = copy;
    const Command *command = command_named(monitor_word(&arguments) ?: "help");

    if (command)
        command->run(arguments);
    VG_(free)(copy);
}
