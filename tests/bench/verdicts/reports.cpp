#include "client.h"

#include <json/json.h>
#include <yaml-cpp/yaml.h>

static void note_request(int number, bool leaks)
{
    static Json::Value history;
    Json::Value entry;

    entry["path"] = std::string(300, 'p') + std::to_string(number);
    history[std::to_string(leaks ? number : 0)] = entry; /* @history */
}

/* A node that is assigned to keeps the memory of every document that it has been. */
static void reload(int number, bool leaks)
{
    static YAML::Node settings = YAML::Load("{}");
    YAML::Node fresh = YAML::Load("port: " + std::to_string(number)); /* @merge */

    if (leaks)
        settings = fresh; /* @merge */
    else
        settings.reset(fresh);
}

int main(int count, char **arguments)
{
    static const Kind kinds[] = {{"history", note_request, 4000}, {"merge", reload, 600}, {}};

    return count != 3 || serve_all(kinds, arguments);
}
