#include "core/questions/inquiry.h"

#include "core/base/text.h"

void inquiry_fail(Inquiry *inquiry, const char *format, ...)
{
    Buffer message = buffer_start();
    va_list arguments;

    va_start(arguments, format);
    platform_print(&message.out, format, arguments);
    va_end(arguments);
    inquiry->has_failed = true;
    if (inquiry->respondent->take_error)
        inquiry->respondent->take_error(buffer_text(&message));
    else
        print(inquiry->out, ERROR_PREFIX "%s\n", text_escaped(buffer_text(&message), ""));
    buffer_destroy(&message);
}

static size_t next_word_length(const Inquiry *inquiry)
{
    return strcspn(inquiry->rest, inquiry->separators ?: " \t");
}

char *inquiry_word(Inquiry *inquiry)
{
    char *word = inquiry->rest;
    char *end = word + next_word_length(inquiry);

    inquiry->rest = *end ? text_trim(end + 1) : end;
    *end = '\0';
    return *word ? word : NULL;
}

bool inquiry_takes(Inquiry *inquiry, const char *word)
{
    return next_word_length(inquiry) == strlen(word) && text_starts_with(inquiry->rest, word) &&
           inquiry_word(inquiry);
}

bool inquiry_ends(Inquiry *inquiry)
{
    if (*inquiry->rest)
        inquiry_fail(inquiry, "'%s' is one argument too many; try 'help'", inquiry->rest);
    return !*inquiry->rest;
}

bool inquiry_count_in(Inquiry *inquiry, const char *word, unsigned *count)
{
    enum { MOST = 1000000 };
    ULong number = *count;

    if (word && (!text_to_number(word, MOST, &number) || number == 0)) {
        inquiry_fail(inquiry, "'%s' is not a number from 1 to %d", word, MOST);
        return false;
    }
    *count = number;
    return true;
}

static bool rows_in(Inquiry *inquiry, const char *word, unsigned usual, unsigned *rows)
{
    *rows = inquiry->respondent->rows ?: usual;
    return inquiry_count_in(inquiry, word, rows) && inquiry_ends(inquiry);
}

bool inquiry_rows(Inquiry *inquiry, unsigned usual, unsigned *rows)
{
    return rows_in(inquiry, inquiry_word(inquiry), usual, rows);
}

bool inquiry_address(Inquiry *inquiry, Addr *address)
{
    ULong number;

    if (!text_to_integer(inquiry_word(inquiry) ?: "", ~(Addr)0, &number)) {
        inquiry_fail(inquiry, "give an address, such as 0x4a5b040");
        return false;
    }
    *address = number;
    return inquiry_ends(inquiry);
}

const MarkNote *profile_find_mark(const Profile *profile, const char *name)
{
    for (size_t i = array_size(profile->marks); i-- > 0;) {
        const MarkNote *mark = ARRAY_AT(MarkNote, profile->marks, i);

        if (!name || strcmp(mark->name, name) == 0)
            return mark;
    }
    return NULL;
}

bool inquiry_mark_and_rows(Inquiry *inquiry, unsigned usual, MarkNote *mark, unsigned *rows)
{
    const Profile *profile = inquiry->respondent->profile(inquiry, false);
    const char *name = inquiry_word(inquiry);
    const char *number = inquiry_word(inquiry);

    if (name && !number && is_digit(*name) && !profile_find_mark(profile, name)) {
        number = name;
        name = NULL;
    }
    if (!rows_in(inquiry, number, usual, rows))
        return false;

    const MarkNote *found = profile_find_mark(profile, name);
    if (found)
        *mark = *found;
    else
        inquiry_fail(inquiry, "there is no mark%s%s; set one with 'mark'", name ? " called " : "",
                     name ?: "");
    return found != NULL;
}
