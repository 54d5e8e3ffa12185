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

/* Motif itself keeps a little of each button that is destroyed, so the healthy form has one. */
static void show_button(int number, bool leaks)
{
    static Widget button;

    if (number == 1 || leaks)
        button = XtCreateWidget("retry", xmPushButtonWidgetClass, panel, NULL, 0); /* @button */
    XtManageChild(button);
    handle_events();
    XtUnmanageChild(button);
}

int main(int count, char **arguments)
{
    static const Kind kinds[] = {
        {"caption", set_caption, 1000}, {"button", show_button, 1000}, {0}};

    open_panel(xmBulletinBoardWidgetClass, &count, arguments);
    return count != 3 || serve_all(kinds, arguments);
}
