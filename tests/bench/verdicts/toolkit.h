/* What the clients of the X Toolkit share. */
#pragma once

#include "client.h"

#include <X11/Intrinsic.h>
#include <X11/Shell.h>
#include <unistd.h>

static XtAppContext application;
static Widget panel;

static inline void handle_events(void)
{
    usleep(500);
    XSync(XtDisplay(panel), False);
    while (XtAppPending(application))
        XtAppProcessEvent(application, XtIMAll);
}

static inline void open_panel(WidgetClass kind, int *count, char **arguments)
{
    Widget shell =
        XtVaOpenApplication(&application, "Panel", NULL, 0, count, arguments, NULL,
                            applicationShellWidgetClass, "width", 120, "height", 80, NULL);

    panel = XtVaCreateManagedWidget("panel", kind, shell, NULL);
    XtRealizeWidget(shell);
}
