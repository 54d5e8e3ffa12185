#include "valgrind/platform/kernel_text.h"

#include "core/base/text.h"

Bool kernel_each_line(const HChar *path, LineVisitor visit, void *data)
{
    Int file = VG_(fd_open)(path, VKI_O_RDONLY, 0);
    HChar piece[4096];
    HChar line[512];
    SizeT length = 0;

    if (file < 0)
        return False;
    for (Int count; (count = VG_(read)(file, piece, sizeof piece)) > 0;) {
        for (Int i = 0; i < count; i++) {
            line[length] = (HChar)(piece[i] == '\n' ? '\0' : piece[i]);
            if (piece[i] == '\n')
                visit(line, data);
            length = piece[i] == '\n' ? 0 : MIN(length + 1, sizeof line - 1);
        }
    }
    VG_(close)(file);
    return True;
}

typedef struct {
    const HChar *key;
    ULong number;
    Bool found;
} Search;

static void take_if_wanted(const HChar *line, void *data)
{
    Search *search = data;
    HChar *end;

    if (search->found || !text_starts_with(line, search->key))
        return;
    line += VG_(strlen)(search->key);
    search->number = VG_(strtoull10)(line, &end);
    search->found = end > line;
}

Bool kernel_number(const HChar *path, const HChar *key, ULong *number)
{
    Search search = {.key = key};

    kernel_each_line(path, take_if_wanted, &search);
    *number = search.number;
    return search.found;
}
