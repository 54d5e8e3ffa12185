#include "client.h"

#include <leveldb/db.h>
#include <map>
#include <memory>
#include <pugixml.hpp>
#include <re2/re2.h>

/* A cache of patterns, whose key sometimes has the request's number in it. */
static void route(int number, bool leaks)
{
    static std::map<std::string, std::unique_ptr<RE2>> patterns;
    std::string pattern = "/item/" + std::to_string(leaks ? number : number % 7) + "/([a-z]+)";
    std::unique_ptr<RE2> &known = patterns[pattern];

    if (!known)
        known = std::make_unique<RE2>(pattern); /* @pattern */
    RE2::FullMatch("/item/3/name", *known);     /* @pattern */
}

static void note_status(int number, bool leaks)
{
    static pugi::xml_document document;
    std::string text = std::string(300, 's') + std::to_string(number);
    pugi::xml_node status = document.append_child("status"); /* @tree */

    status.text().set(text.c_str()); /* @tree */
    if (!leaks)
        document.remove_child(status);
}

static void look_up(int number, bool leaks)
{
    static leveldb::DB *database;
    leveldb::Options options;

    options.create_if_missing = true;
    if (!database && !leveldb::DB::Open(options, "index", &database).ok())
        abort();
    leveldb::Iterator *row = database->NewIterator({}); /* @iterator */

    row->Seek(std::to_string(number));
    if (!leaks)
        delete row;
}

int main(int count, char **arguments)
{
    static const Kind kinds[] = {
        {"pattern", route, 2000}, {"tree", note_status, 8000}, {"iterator", look_up, 4000}, {}};

    return count != 3 || serve_all(kinds, arguments);
}
