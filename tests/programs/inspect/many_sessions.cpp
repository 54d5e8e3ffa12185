// many_sessions BLOCKS: a map of sessions with about so many blocks, of which one in a hundred is
// lost. It says "ready", and aborts when it reads a line.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

struct Session {
    virtual ~Session() = default;
    std::string body;
};

std::map<long, Session *> g_sessions;

int main(int, char **arguments)
{
    for (long i = 0, count = atol(arguments[1]) / 3; i < count; i++) {
        Session *volatile session = new Session;

        session->body.assign(100 + i % 160, 's');
        if (i % 100)
            g_sessions[i * 7919 % count] = session;
    }
    puts("ready");
    fflush(stdout);
    if (getchar() != EOF)
        abort();
}
