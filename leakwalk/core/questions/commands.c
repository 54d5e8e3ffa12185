#include "core/questions/commands.h"

#include "core/base/text.h"
#include "core/questions/answers.h"

static void answer_help(Inquiry *inquiry);

/* One with no answer here gets it from the respondent. A name with a space is another form of a
 * command, which is there only for help. */
static const Command common[] = {
    {"help", answer_help, "", "this list", NULL},
    {"snapshot", NULL, "[FILE]", "write the totals now [massif.vgdb.out]", NULL},
    {"detailed_snapshot", NULL, "[FILE]", "the same, with a tree", NULL},
    {"all_snapshots", NULL, "[FILE]", "write the whole profile so far", NULL},
    {"xtmemory", NULL, "[FILE]", "write an execution tree [xtmemory.kcg.%p.%n]", NULL},
    {"profile", NULL, "[FILE]", "write all, for leakwalk-report [leakwalk.out.%p.%n]", NULL},
    {"summary", NULL, "", "what is lost or keeps growing, and what holds it", NULL},
    {"top", answer_top, "[N]", "the lines that hold the most now", NULL},
    {"line", answer_line, "LINE", "the stacks of a line, such as server.c:15", NULL},
    {"figures", NULL, "", "the totals, their history and every line, for a script", NULL},
    {"mark", NULL, "[NAME]", "remember this moment", NULL},
    {"growth", NULL, "[NAME] [N]", "the lines that have grown since a mark", NULL},
    {"block", NULL, "ADDR", "the block that holds an address, and its stack", NULL},
    {"stacks", NULL, "", "every thread's stack", NULL},
    {"threads", NULL, "", "live bytes by the thread that allocated them", NULL},
    {"memory", NULL, "", "why the process is bigger than its heap", NULL},
    {"leak_check", NULL, "[WORD...]", "look for lost blocks, with memcheck's words", NULL},
    {"why", answer_why, "ADDR|FUNCTION", "what holds a block, or a function's blocks", NULL},
    {"why top", answer_why, "[N]", "the same for the lines that hold the most", NULL},
    {"why line", answer_why, "LINE", "the same for one line", NULL},
    {"why growth", answer_why, "[NAME] [N]", "the same for the lines that have grown", NULL},
    {"why random", answer_why, "[N] [SEED]", "the same for N random bytes of the heap", NULL},
    {"who_points_at", answer_who_points_at, "ADDR", "every pointer to a block", NULL},
    {"retainers", answer_retainers, "[N]", "the roots and blocks that retain the most", NULL},
    {"types", answer_types, "[N]", "live bytes by C++ class", NULL},
    {"idle", answer_idle, "[NAME] [N]", "the lines whose blocks are held and not used", NULL},
    {"sample", NULL, "FUNCTION", "the first bytes of a few of its blocks", NULL},
    {"rule", NULL, "[RULE]", "list the rules of blame, or add one: alloc-fn=NAME", NULL},
    {0},
};

/* These take an abbreviation that others share. Massif's thus keep the ones that they have there.
 */
static const char *const preferred[] = {"help",          "snapshot", "detailed_snapshot",
                                        "all_snapshots", "xtmemory", "retainers",
                                        "leak_check",    NULL};

static const Command *find_in(const Command *commands, const char *name)
{
    for (; commands && commands->name; commands++) {
        if (strcmp(commands->name, name) == 0)
            return commands;
    }
    return NULL;
}

static const Command *find(const Respondent *respondent, const char *name)
{
    return find_in(respondent->overrides, name)
               ?: find_in(respondent->commands, name) ?: find_in(common, name);
}

static void list_commands(Inquiry *inquiry, const Command *commands)
{
    for (; commands && commands->name; commands++) {
        if (commands->meaning && find(inquiry->respondent, commands->name)->answer)
            print(inquiry->out, "  %-26s %s\n",
                  text_brief("%s %s", commands->name, commands->arguments), commands->meaning);
    }
}

/* It ignores its arguments, since Valgrind's own help takes one. */
static void answer_help(Inquiry *inquiry)
{
    print(inquiry->out, "\nleakwalk monitor commands:\n");
    list_commands(inquiry, common);
    list_commands(inquiry, inquiry->respondent->commands);
    list_commands(inquiry, inquiry->respondent->overrides);
    print(inquiry->out, "\n");
}

/* Only the common commands can be abbreviated, so a word means the same wherever it is asked. */
static const char *name_starting(const char *word, unsigned *matches)
{
    const char *found = NULL;

    *matches = 0;
    for (const Command *command = common; command->name; command++) {
        if (strchr(command->name, ' ') || !text_starts_with(command->name, word))
            continue;
        found = command->name;
        if (text_index_among(found, preferred) >= 0)
            return found;
        ++*matches;
    }
    return *matches == 1 ? found : NULL;
}

const char *commands_full_name(const char *word)
{
    return name_starting(word, &(unsigned){0});
}

static const char *spell_out(Inquiry *inquiry, const char *word)
{
    unsigned matches;
    const char *found = name_starting(word, &matches);

    if (!found)
        inquiry_fail(inquiry, "'%s' is %s; try 'help'", word,
                     matches ? "ambiguous" : "not a command");
    return found;
}

bool commands_answer(Inquiry *inquiry, const char *line)
{
    const Respondent *respondent = inquiry->respondent;
    char *copy = text_copy(line);

    inquiry->rest = text_trim(copy);
    const char *word = inquiry_word(inquiry) ?: "help";
    const char *name = find(respondent, word) ? word : spell_out(inquiry, word);
    const Command *command = name ? find(respondent, name) : NULL;

    if (command && command->answer)
        command->answer(inquiry);
    else if (command)
        inquiry_fail(inquiry, "'%s' is not available: %s", name,
                     command->why_withheld ?: respondent->why_withheld);
    platform_release(copy);
    return !inquiry->has_failed;
}
