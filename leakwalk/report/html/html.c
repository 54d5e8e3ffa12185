/* The page is report/page, which the build has joined into one text, and then the data. That is
 * JSON in gzip in base64, so nothing from the profiled program can be taken for markup. */
#include "report/commands/commands.h"
#include "report/html/page_data.h"

extern const char page_text[];
__asm__(".pushsection .rodata\npage_text: .incbin \"page.html\"\n.byte 0\n.popsection");

int command_html(Output *out, const Request *request)
{
    json_object *data = page_data(request->earlier, request->input);
    const char *json = json_object_to_json_string_ext(data, JSON_C_TO_STRING_PLAIN);
    g_auto(Buffer) packed = buffer_start();

    output_gzip(&packed.out, json, strlen(json));
    json_object_put(data);
    g_autofree char *encoded = g_base64_encode(packed.bytes->elements, packed.bytes->count);
    /* The page knows by the last element that the file is whole. */
    print(out, "%s<script id=\"data\" type=\"text/plain\">%s</script><i id=\"end\"></i>\n",
          page_text, encoded);
    return 0;
}
