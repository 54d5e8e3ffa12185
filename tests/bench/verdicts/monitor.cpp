#include "client.h"

#include <FL/Fl.H>
#include <FL/Fl_Browser.H>
#include <FL/Fl_Window.H>
#include <string>

static Fl_Browser *lines;

static void add_line(int number, bool leaks)
{
    std::string text = std::to_string(number) + std::string(400, '.');

    lines->add(text.c_str()); /* @browser */
    if (!leaks && lines->size() > 20)
        lines->remove(1);
    lines->bottomline(lines->size());
    Fl::wait(0.001);
}

int main(int count, char **arguments)
{
    static const Kind kinds[] = {{"browser", add_line, 1000}, {}};
    Fl_Window window(120, 80);
    Fl_Browser browser(0, 0, 120, 80);

    lines = &browser;
    window.end();
    window.show();
    return count != 3 || serve_all(kinds, arguments);
}
