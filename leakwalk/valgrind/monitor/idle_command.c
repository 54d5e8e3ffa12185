/* The monitor command that says what is held and not used. */
#include "core/answers/idle_text.h"
#include "record/heap/recording.h"
#include "record/run/walk.h"
#include "record/track/use/use_recorder.h"
#include "valgrind/monitor/commands.h"
#include "valgrind/monitor/monitor.h"

enum { LINES_SHOWN = 5, CHAINS_OF_A_LINE = 2 };

typedef struct {
    IdleQuestion question;
    UseProfile use;
} Asked;

static void answer_idle(const Graph *graph, void *data)
{
    const Asked *asked = data;
    IdleAnswer answer = idle_in_graph(graph, &asked->use, asked->question);

    idle_print(&debugger_output, &answer, recording.run.time_unit);
}

/* With no mark at all, the question is about most of the run. */
static Bool read_question(HChar *arguments, IdleQuestion *question)
{
    if (!mark_find(NULL) && (!*arguments || is_digit(*arguments)))
        return monitor_count(monitor_word(&arguments), &question->most_lines) &&
               monitor_no_more(arguments);
    const Mark *mark = monitor_mark_and_count(arguments, &question->most_lines);

    if (mark) {
        question->since = mark->epoch;
        question->moment = text_format("mark '%s'", text_escaped(mark->name, ""));
    }
    return mark != NULL;
}

void command_idle(HChar *arguments)
{
    Asked asked = {.question = {LINES_SHOWN, .most_chains = CHAINS_OF_A_LINE}};

    if (!use_is_recorded) {
        monitor_error("accesses are followed only in a run with --track=use");
    } else if (read_question(arguments, &asked.question)) {
        asked.use = use_recorder_profile();
        walk_heap(&debugger_output, walk_options(), answer_idle, &asked);
        use_profile_destroy(&asked.use);
    }
}
