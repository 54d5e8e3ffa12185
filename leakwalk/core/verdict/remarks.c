#include "core/verdict/remarks.h"

#include "core/answers/clues.h"
#include "core/blame/runtimes.h"
#include "core/blame/thresholds.h"
#include "core/model/notes.h"
#include "core/model/pools.h"
#include "core/verdict/finding_holders.h"
#include "core/verdict/growing_stacks.h"
#include "core/verdict/pinning.h"
#include "core/verdict/sentences.h"

/* Whether an option that starts so was typed. */
static bool was_given(const Run *run, const char *option)
{
    return run->options && strstr(run->options, option);
}

static void say_what_would_show(Array *remarks, const Profile *profile)
{
    Long least = least_gain_for(profile, RESOURCE_HEAP, FINDING_GROWING)
                     ?: least_gain_for(profile, RESOURCE_HEAP, FINDING_PILED_UP);

    if (least)
        SAY(remarks, "This run would have shown a steady leak of %s in all%s.",
            text_rounded(SHOWN_TIMES_LEAST * least),
            profile->run.sample_bytes ? ", and no smaller one, since it only sampled blocks" : "");
    else if (usage_total(profile->measures[MEASURE_PEAK]).blocks)
        SAY(remarks, "This profile has too little history to show growth of any size.");
}

static bool has_python(const Profile *profile)
{
    static const char *const names[] = {"python3*", "libpython3*", NULL};

    for (unsigned id = profile->objects.first; id < profile->objects.end; id++) {
        if (text_matches_any(text_file_name(object_by_id(id)->path), names))
            return true;
    }
    return false;
}

/* Python takes its small objects from mappings, unless it is told not to. */
static bool hides_python_objects(const Profile *profile)
{
    const History *mapped = &profile->histories[RESOURCE_ANONYMOUS];
    Long most = 0;

    if (!profile->run.is_native || pools_are_in_use || !has_python(profile))
        return false;
    for (unsigned i = 0; i < mapped->count; i++) {
        Array *usage = usage_unpack(mapped->samples[i].usage);

        most = MAX(most, usage_total(usage).bytes);
        array_delete(usage);
    }
    return most >= least_gains[RESOURCE_HEAP].piled_up;
}

static void say_that_none_is_found(Array *remarks, const Profile *profile)
{
    const Array *leaked = profile->measures[MEASURE_LEAKED];

    if (!leaked)
        SAY(remarks, "No finding: nothing large keeps growing. Lost blocks were not looked for.");
    else if (usage_total(leaked).blocks)
        SAY(remarks, "No finding: nothing large keeps growing. What is lost is suppressed: %s.",
            text_share(usage_total(leaked)));
    else if (hides_python_objects(profile))
        SAY(remarks, "No finding: nothing large keeps growing. Lost Python objects are not seen.");
    else
        SAY(remarks, "No finding: nothing large keeps growing, and nothing is lost.");
    say_what_would_show(remarks, profile);
}

/* GLib before 2.76 keeps objects in pages of its own, which come from posix_memalign. A lost object
 * there seems held, and so does all that it points to. */
static bool has_slices(const Array *live)
{
    enum { SMALLEST_PAGE = 100 };

    for (size_t i = 0; i < array_size(live); i++) {
        const Share *share = ARRAY_AT(Share, live, i);

        if (share->bytes / SMALLEST_PAGE < share->blocks)
            continue;
        for (View view = view_whole(share->context, 4); view_frame(view); view = view_outer(view)) {
            const char *function = view_frame(view)->function ?: "";

            if (text_starts_with(function, "g_malloc"))
                break;
            if (text_starts_with(function, "g_slice_alloc"))
                return true;
        }
    }
    return false;
}

static bool is_only_a_fact(const Finding *finding)
{
    return finding->kind == FINDING_PILED_UP && finding->resource != RESOURCE_THREADS;
}

static void say_which_are_facts(Array *remarks, const Array *findings)
{
    Buffer numbers = buffer_start();
    unsigned count = 0;

    for (size_t i = 0; i < array_size(findings); i++) {
        if (is_only_a_fact(ARRAY_AT(Finding, findings, i)))
            print(&numbers.out, "%s%zu", count++ ? ", " : "", i + 1);
    }
    if (count)
        SAY(remarks,
            "This run shows only that finding%s %s grew until the work ended. A job's own data "
            "does that too, and so does a cache that is still filling.",
            plural(count), buffer_text(&numbers));
    buffer_destroy(&numbers);
}

static void suggest(Array *remarks, const Run *run, const char *aim, const char *option)
{
    if (run->is_native)
        SAY(remarks, "To see %s, run it under Valgrind.", aim);
    else if (!was_given(run, option))
        SAY(remarks, "To see %s, run it with %s.", aim, option);
}

static void suggest_a_walk(Array *remarks, const Run *run, const Finding *finding)
{
    bool lacks_moment = finding->was_freed && !was_given(run, "--why-at");
    bool lacks_walk = !was_given(run, "--why=");

    if (run->sample_bytes)
        SAY(remarks, "To see what holds it, record every block, and not a sample.");
    else if (lacks_moment || (lacks_walk && !was_given(run, "--why-at")))
        SAY(remarks, "To see what holds it, run it with%s%s.", lacks_walk ? " --why=3" : "",
            lacks_moment ? " --why-at=peak" : "");
}

/* Only one next step is suggested, for the first finding. */
static void suggest_next_step(Array *remarks, const Array *findings, const Profile *profile)
{
    const Run *run = &profile->run;
    const Finding *top = array_at(findings, 0);

    if (top->kind == FINDING_UNEXPLAINED && !run->counts_pages)
        suggest(remarks, run, "all the memory", "--pages-as-heap=yes");
    else if (top->kind == FINDING_PINNED && !profile->measures[MEASURE_PINNED])
        suggest(remarks, run, "how much is pinned", "--heaps=libc");
    else if (top->kind == FINDING_LOST && !(run->tracked & TRACK_POINTERS) &&
             !clues_shown(top->clues))
        suggest(remarks, run, "where it is lost", "--track=all");
    else if (top == findings_first_without_holders(findings) && !profile->walk.failure)
        suggest_a_walk(remarks, run, top);
    else if (finding_can_have_holders(top) && !run->tracked)
        suggest(remarks, run, "who stored it, and whether it is used", "--track=all");
}

Array *remarks_on(const Array *findings, const Profile *profile)
{
    Array *remarks = NEW_ARRAY(char *);
    const Finding *top = array_size(findings) ? array_at(findings, 0) : NULL;

    if (!top)
        say_that_none_is_found(remarks, profile);
    say_which_are_facts(remarks, findings);
    if ((!top || (top->was_freed && !pools_are_in_use)) && pinning_is_unmeasured(profile))
        SAY(remarks,
            "The heap fell far below its peak, but leakwalk's allocator ran, so its slack is not "
            "the program's. To see what pins free memory, run it with --heaps=libc.");
    if (top && finding_can_have_holders(top) && profile->run.is_native &&
        has_slices(profile->measures[MEASURE_LIVE]))
        SAY(remarks, "GLib's own allocator makes lost objects seem held. To tell them apart, set "
                     "G_SLICE=always-malloc.");
    if (runtime_missing_names(profile))
        SAY(remarks, "%s", runtime_missing_names(profile));
    if (hides_python_objects(profile))
        SAY(remarks, "To see Python's small objects, set PYTHONMALLOC=malloc, or use Valgrind.");
    if (profile->walk.failure && !profile->measures[MEASURE_LEAKED])
        SAY(remarks, "The heap was not walked for leaks, because %s.", profile->walk.failure);
    if (top)
        suggest_next_step(remarks, findings, profile);
    return remarks;
}
