#include "core/options/options.h"

#include "core/base/text.h"
#include "core/options/report_options.h"

Options options;
OptionHost option_host;
ReportOptions report_options;

const char *options_absolute_path(const char *path)
{
    const char *folder = options.started_in ?: option_host.folder;

    return *path == '/' || !folder ? text_intern(path) : text_format("%s/%s", folder, path);
}
