#include "core/saving/file.h"

#include <sys/stat.h>
#include <unistd.h>

#include "core/saving/scratch.h"
#include "support/host.h"

/* Each case runs in an empty folder. */
static void put(const char *path, const char *text)
{
    EXPECT(g_file_set_contents(path, text, -1, NULL));
}

static const char *text_of(const char *path)
{
    g_autofree char *text = NULL;

    EXPECT(g_file_get_contents(path, &text, NULL, NULL));
    return text_intern(text);
}

static void write_text(Output *out, const void *text)
{
    print(out, "%s", (const char *)text);
}

static void write_scratch(Output *out, const void *scratch)
{
    scratch_copy((ScratchFile *)scratch, out);
}

TEST(whichever_call_fails_the_file_is_the_old_one_or_the_new)
{
    const char *large = text_format("%200000s", "new");
    const char *problem = "";

    for (int call = 1; problem; call++) {
        ScratchFile *scratch = scratch_open("out");

        put("out", "old");
        write_text(scratch_output(scratch), large);
        file_settings = (FileSettings){true, 0644, .failing_call = call};
        problem = file_write("out", write_scratch, scratch);
        EXPECT_EQUAL(problem != NULL, file_settings.calls >= call);
        EXPECT_TEXT(text_of("out"), problem && file_kept_previous("out") ? "old" : large);
        EXPECT(!file_exists(".leakwalk.1.tmp"));
        EXPECT(problem || call > 12); /* Four reads, four writes, and more. */
        file_settings.failing_call = 0;
        scratch_close(scratch);
    }
}

TEST(a_temporary_file_of_another_writer_is_left_alone)
{
    put(".leakwalk.1.tmp", "theirs");
    EXPECT(mkdir(".leakwalk.2.tmp", 0700) == 0 && symlink("elsewhere", ".leakwalk.3.tmp") == 0);

    EXPECT(!file_write("out", write_text, "ours"));
    EXPECT_TEXT(text_of("out"), "ours");
    EXPECT_TEXT(text_of(".leakwalk.1.tmp"), "theirs");
    EXPECT(!file_exists("elsewhere"));
}

TEST(links_are_followed_from_their_own_folders_but_not_for_ever)
{
    EXPECT(mkdir("a", 0700) == 0 && symlink("a/second", "first") == 0);
    EXPECT(symlink("third", "a/second") == 0 && symlink("circle", "circle") == 0);

    EXPECT(!file_check_writable("first") && !file_exists("first"));
    EXPECT(!file_write("first", write_text, "text"));
    EXPECT_TEXT(text_of("a/third"), "text");
    EXPECT_LIKE(file_write("circle", write_text, "text"), "Too many*");
}

TEST(a_name_stays_a_compressed_one_with_our_own_suffixes)
{
    EXPECT(file_is_compressed("/a/p.lw.gz") && file_is_compressed("p.gz.123.4"));
    EXPECT(file_is_compressed("p.gz.before-exec2") && file_is_compressed("p.gzip.gz"));
    EXPECT(!file_is_compressed("a.gz/p") && !file_is_compressed("p.gz.txt"));
    EXPECT(!file_is_compressed("p.gzip") && !file_is_compressed("gz"));
}
