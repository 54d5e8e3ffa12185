// A window owns its button, and the button knows its window.
#include <memory>

struct Window;

struct Button {
    std::shared_ptr<Window> window;
};

struct Window {
    std::shared_ptr<Button> button;
    char pixels[1000];
};

int main()
{
    for (int number = 0; number < 100; number++) {
        auto window = std::make_shared<Window>();

        window->button = std::make_shared<Button>();
        window->button->window = window;
    }
}
