#include "record/run/state.h"

#include "core/formats/ignoring.h"
#include "record/heap/recording.h"

RunState run_state;

void run_apply_ignoring(Profile *profile)
{
    if (run_state.recorder->ignores_afterwards)
        ignore_in_file(&(ProfileFile){.profile = *profile}); /* It changes the arrays in place. */
}

Profile run_profile(unsigned parts)
{
    Profile profile = recording_profile(parts);

    run_apply_ignoring(&profile);
    return profile;
}
