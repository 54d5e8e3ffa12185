/* Which of a Python program's strings may be written to a file.
 *
 * A key among a module's variables or an object's attributes proves nothing, and nor does being
 * interned: setattr makes both of any text. So an *identifier* is a string that the program's code
 * itself has as a name: the very object is among the names of a live code object. The main
 * script's code is freed before the last walk, so the words of its file count too, but for those in
 * strings and comments. */
#pragma once

#include "record/python/reader.h"

/* It starts with only its reader, and the arenas of its tables. */
typedef struct {
    PythonReader *reader;
    HashTable strings; /* By address. */
    HashTable words;   /* Of the main script. */
    HashTable paths;   /* Of two names. */
} Identifiers;

/* These two come before the first question. */
void identifiers_add_code(Identifiers *identifiers, Addr code);
void identifiers_add_script(Identifiers *identifiers, const char *path);

/* Interned, or NULL if the string is none. */
const char *identifier_at(Identifiers *identifiers, Addr string);

/* "owner.name", from two interned texts. NULL if either is. */
const char *identifier_path(Identifiers *identifiers, const char *owner, const char *name);

/* The name of a code object's function, and the path from that to one of its variables. */
const char *identifier_of_function(Identifiers *identifiers, Addr code);
const char *identifier_in_code(Identifiers *identifiers, Addr code, Addr string);

/* Whether a text has only the characters of names, and dots. */
bool is_dotted_name(const char *text);
