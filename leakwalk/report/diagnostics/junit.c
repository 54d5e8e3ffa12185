#include "report/diagnostics/formats.h"

typedef struct {
    const Diagnostic *first_error;
    Buffer errors, warnings;
} TestCase;

/* Line ends stay as they are. */
static void print_as_xml(Output *out, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    for (char **line = lines; *line; line++) {
        g_autofree char *escaped = g_markup_escape_text(text_as_ascii(*line), -1);

        print(out, "%s%s", escaped, line[1] ? "\n" : "");
    }
}

static void print_case(Output *out, const char *command, TestCase *test)
{
    print(out, "    <testcase classname=\"leakwalk\" name=\"");
    print_as_xml(out, command);
    print(out, "\" time=\"0\">\n");
    if (test->first_error) {
        print(out, "      <failure type=\"%s\" message=\"", test->first_error->rule);
        print_as_xml(out, test->first_error->sentence);
        print(out, "\">");
        print_as_xml(out, buffer_text(&test->errors));
        print(out, "</failure>\n");
    }
    if (array_size(test->warnings.bytes)) {
        print(out, "      <system-out>");
        print_as_xml(out, buffer_text(&test->warnings));
        print(out, "</system-out>\n");
    }
    print(out, "    </testcase>\n");
}

void junit_write(Output *out, const Diagnostics *diagnostics)
{
    size_t count = diagnostics->commands->count;
    g_autofree TestCase *tests = g_new0(TestCase, count);
    size_t failures = 0;

    for (size_t run = 0; run < count; run++)
        tests[run] = (TestCase){NULL, buffer_start(), buffer_start()};
    for (size_t i = 0; i < array_size(diagnostics->all); i++) {
        const Diagnostic *one = diagnostic_at(diagnostics, i);
        g_auto(Buffer) text = buffer_start();

        gnu_write(&text.out, diagnostics, one);
        for (size_t at = 0; at < array_size(one->runs); at++) {
            TestCase *test = &tests[*ARRAY_AT(unsigned, one->runs, at)];

            print(one->is_error ? &test->errors.out : &test->warnings.out, "%s",
                  buffer_text(&text));
            if (one->is_error && !test->first_error) {
                test->first_error = one;
                failures++;
            }
        }
    }
    print(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"leakwalk\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"0\" "
        "time=\"0\">\n",
        count, failures);
    for (size_t run = 0; run < count; run++) {
        print_case(out, *ARRAY_AT(const char *, diagnostics->commands, run), &tests[run]);
        buffer_destroy(&tests[run].errors);
        buffer_destroy(&tests[run].warnings);
    }
    print(out, "  </testsuite>\n</testsuites>\n");
}
