#include "client.h"

#include <wx/wx.h>

static wxFrame *window;

static void draw_icon(int number, bool leaks)
{
    auto *icon = new wxImage(32, 32); /* @bitmap */

    icon->SetRGB(0, 0, number, 0, 0);
    wxClientDC(window).DrawBitmap(wxBitmap(*icon), 0, 0);
    if (!leaks)
        delete icon;
    wxMilliSleep(1);
    wxYield();
}

static void show_toast(int number, bool leaks)
{
    auto *toast = new wxStaticText(window, wxID_ANY, wxString::Format("%d", number)); /* @toast */

    wxMilliSleep(1);
    wxYield();
    toast->Hide();
    if (!leaks)
        toast->Destroy();
}

int main(int count, char **arguments)
{
    static const Kind kinds[] = {{"bitmap", draw_icon, 300}, {"toast", show_toast, 300}, {}};

    wxApp::SetInstance(new wxApp);
    if (count != 3 || !wxEntryStart(count, arguments))
        return 1;
    window = new wxFrame(nullptr, wxID_ANY, "Inbox", {}, {120, 80});
    window->Show();

    int status = serve_all(kinds, arguments);

    wxEntryCleanup();
    return status;
}
