/* The page is report/page, which the build has joined into one text, and then the data. That is
 * JSON in gzip in base64, so nothing from the profiled program can be taken for markup. */
#include "report/commands/commands.h"
#include "report/commands/page_data.h"

extern const char page_text[];
__asm__(".pushsection .rodata\npage_text: .incbin \"page.html\"\n.byte 0\n.popsection");

int command_html(OutputFile *file, const Profile *profile)
{
    json_object *data = page_data(profile, options_measure(profile, PROFILE_PEAK));
    g_autoptr(GString) json =
        g_string_new(json_object_to_json_string_ext(data, JSON_C_TO_STRING_PLAIN));
    g_autoptr(GString) packed = g_string_new(NULL);

    json_object_put(data);
    output_gzip(packed, json);
    g_autofree char *encoded = g_base64_encode((const guchar *)packed->str, packed->len);
    file_printf(file, "%s<script id=\"data\" type=\"text/plain\">%s</script>\n", page_text,
                encoded);
    return 0;
}
