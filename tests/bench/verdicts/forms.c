#include "toolkit.h"

#include <X11/Xaw/Box.h>
#include <X11/Xaw/Label.h>

static void show_label(int number, bool leaks)
{
    const char *name = number % 2 ? "odd" : "even";
    Widget label = XtVaCreateManagedWidget(name, labelWidgetClass, panel, NULL); /* @label */

    handle_events();
    XtUnmanageChild(label);
    if (!leaks)
        XtDestroyWidget(label);
}

int main(int count, char **arguments)
{
    static const Kind kinds[] = {{"label", show_label, 1500}, {0}};

    open_panel(boxWidgetClass, &count, arguments);
    return count != 3 || serve_all(kinds, arguments);
}
