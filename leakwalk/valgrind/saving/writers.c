#include "valgrind/saving/writers.h"

#include "core/formats/massif.h"
#include "core/formats/xtree_file.h"
#include "record/heap/recording.h"
#include "valgrind/saving/file.h"

static void write_as_massif(Output *out, const void *profile)
{
    massif_write(out, profile);
}

/* Destroys the profile. */
static const HChar *write_snapshots(const HChar *path, Profile profile)
{
    const HChar *error = file_write(path, write_as_massif, &profile);

    profile_destroy(&profile);
    return error;
}

const HChar *write_timeline(const HChar *path)
{
    return write_snapshots(path, recording_profile(PART_SNAPSHOTS));
}

const HChar *write_present(const HChar *path, Bool is_detailed)
{
    return write_snapshots(path, (Profile){recording.run, .snapshots = timeline_present(
                                                              &recording.timeline, is_detailed)});
}

typedef struct {
    const HChar *path;
    const Xtree *xtree;
} TreeFile;

static void write_tree_file(Output *out, const void *data)
{
    const TreeFile *file = data;

    xtree_write(out, file->path, &recording.run, file->xtree);
}

const HChar *write_tree(const HChar *path, const Xtree *xtree)
{
    return file_write(path, write_tree_file, &(TreeFile){path, xtree});
}

const HChar *write_memory_tree(const HChar *path)
{
    Profile profile = recording_profile(PART_MEASURES);
    Xtree xtree = xtree_of_memory(&profile);
    const HChar *error = write_tree(path, &xtree);

    profile_destroy(&profile);
    return error;
}
