#include "record/saving/writers.h"

#include "core/formats/massif.h"
#include "core/formats/xtree_file.h"
#include "core/saving/file.h"
#include "record/heap/recording.h"

static void write_as_massif(Output *out, const void *profile)
{
    massif_write(out, profile);
}

/* Destroys the profile. */
static const char *write_snapshots(const char *path, Profile profile)
{
    const char *error = file_write(path, write_as_massif, &profile);

    profile_destroy(&profile);
    return error;
}

const char *write_timeline(const char *path)
{
    return write_snapshots(path, recording_shown_profile(PART_SNAPSHOTS));
}

const char *write_present(const char *path, bool is_detailed)
{
    Profile profile = {recording.run,
                       .snapshots = timeline_present(&recording.timeline, is_detailed)};

    recording_apply_ignoring(&profile);
    return write_snapshots(path, profile);
}

typedef struct {
    const char *path;
    const Xtree *xtree;
} TreeFile;

static void write_tree_file(Output *out, const void *data)
{
    const TreeFile *file = data;

    xtree_write(out, file->path, &recording.run, file->xtree);
}

const char *write_tree(const char *path, const Xtree *xtree)
{
    return file_write(path, write_tree_file, &(TreeFile){path, xtree});
}

const char *write_memory_tree(const char *path)
{
    Profile profile = recording_shown_profile(PART_MEASURES);
    Xtree xtree = xtree_of_memory(&profile);
    const char *error = write_tree(path, &xtree);

    profile_destroy(&profile);
    return error;
}
