#include "toolkit.h"

#include <Xm/BulletinB.h>
#include <Xm/PushB.h>

static void set_caption(int number, bool leaks)
{
    static Widget status;
    char text[] = "The request is being served";

    status = status ?: XtVaCreateManagedWidget("status", xmPushButtonWidgetClass, panel, NULL);

    XmString caption = XmStringCreateLocalized(text + number % 4); /* @caption */

    XtVaSetValues(status, XmNlabelString, caption, NULL);
    if (!leaks)
        XmStringFree(caption);
    handle_events();
}

static void show_button(int number, bool leaks)
{
    const char *name = number % 2 ? "retry" : "cancel";
    Widget button = XtCreateWidget(name, xmPushButtonWidgetClass, panel, NULL, 0); /* @button */

    XtManageChild(button);
    handle_events();
    XtUnmanageChild(button);
    if (!leaks)
        XtDestroyWidget(button);
}

int main(int count, char **arguments)
{
    static const Kind kinds[] = {
        {"caption", set_caption, 1000}, {"button", show_button, 1000}, {0}};

    open_panel(xmBulletinBoardWidgetClass, &count, arguments);
    return count != 3 || serve_all(kinds, arguments);
}
