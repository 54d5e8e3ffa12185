#include "report/commands/words.h"

void words_end_at(const Request *request, unsigned count)
{
    if (request->word_count > count)
        fail("'%s' is one word too many; this command takes one profile file, at the end",
             request->words[count]);
}

unsigned words_count(const Request *request, unsigned index)
{
    words_end_at(request, index + 1);
    if (index >= request->word_count)
        return options_most_lines();
    return parse_count(request->words[index], request->words[index], 1, 1000000);
}

Addr words_address(const Request *request)
{
    ULong address;

    words_end_at(request, 1);
    if (!request->word_count || !text_to_integer(request->words[0], ~(Addr)0, &address))
        fail("give an address, such as 0x4a5b040, and then the profile file");
    return address;
}
