/* The state of this folder's modules. There is one, as there is one ledger. Others may read the
 * recorder and the loss book. */
#pragma once

#include "core/answers/idle.h"
#include "core/saving/scratch.h"
#include "core/verdict/verdict.h"
#include "record/ledger/look_schedule.h"
#include "record/run/recorder.h"
#include "record/saving/saving.h"

typedef struct {
    const Recorder *recorder;

    struct {
        Arena arena;
        const char *why_impossible; /* Or NULL. */
    } walk;

    struct {
        LossBook book;
        HashTable stack_numbers;
        unsigned errors;
        bool missed_errors; /* A check that could have found some was abandoned. */
    } leaks;

    struct {
        const SavedFile *saved; /* NULL without --profile-file. */
        unsigned named_calls;
        ScratchFile *kept_graph;
        SideWalk *keeping; /* That is still to give it, or NULL. */
        WalkNote kept_walk;
        ULong changes_when_kept; /* The ledger's. */
        Profile last;
        bool has_changed_since_kept;
        bool has_saved_graph;     /* The file with the plain name has one. */
        const char *unasked_path; /* Once that file has been written. */
    } file;

    struct {
        Profile last; /* Zeroed unless the summary is still to be printed. */
        bool has_findings;
        IdleAnswer idle_at_exit;
        bool wants_graph; /* For its chains. */
        Buffer interpreter_report;
        SideWalk *listing_types; /* That is still to give the rest of it, or NULL. */
    } summary;

    struct {
        LookSchedule schedule;
        ULong spent;           /* On walks, in the units of their cost. */
        ULong judged_at;       /* The work when the rules were last applied. */
        ULong judged_size;     /* And the heap's size then. */
        bool has_failed;       /* A walk has, and the next look's would too. */
        bool has_fallen;       /* That is why the present look is due. */
        bool has_put_off_walk; /* The latest look left a pile to be walked when the heap falls. */
        bool watches_exit_handlers; /* They may free a pile that no walk has seen. */
        Table sightings; /* By context: bits for the ways that walks have seen its blocks. */
    } holders;

    struct {
        ULong next_size;     /* At which --why-at is next due. */
        ULong walked_size;   /* At the latest walk for --why-at. */
        ULong teardown_size; /* The heap's, if an interpreter's shutdown began the ending. */
        Buffer why_report;   /* It waits for the summary, which is printed first. */
        bool has_begun, has_summarised;
        const SavedFile *retention_file, *leak_file;
    } ending;
} RunState;

extern RunState run_state;
