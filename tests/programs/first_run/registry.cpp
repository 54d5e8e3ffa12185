// A global container that grows, and that its destructor empties before the leak check.
#include <map>
#include <string>

struct Listener {
    virtual ~Listener() = default;
    char state[400] = {};
};

struct Registry {
    std::map<int, Listener *> listeners;
    ~Registry()
    {
        for (auto &entry : listeners)
            delete entry.second;
    }
} registry;

int main()
{
    for (int id = 0; id < 10000; id++) {
        for (int part = 0; part < 10; part++)
            asm volatile("" : : "r"(std::string(100, 'x').data()) : "memory");
        auto *listener = new Listener; /* @listener */
        registry.listeners[id] = listener;
    }
}
