/* Reading a command line by the table: start, take each argument, and settle. Whatever is wrong
 * goes to platform_refuse_option. */
#pragma once

#include "core/base/output.h"
#include "core/options/table.h"

/* Gives each of the host's options its default. */
void options_start(OptionHost host);

/* The host's row for an argument, such as "--depth=5", "--depth" or "-q". NULL if it has none. */
const Option *option_named(const char *argument);

/* Whether it is one of those that make the leakwalk command leave Valgrind out. */
bool option_is_of_command(const char *argument);

/* Takes "--name=value", or the bare name of an option that has no value. */
void options_take(const char *argument);

/* Whether options_take would accept the value. Only for an option that can change. */
bool option_accepts(const Option *option, const char *value);

/* Adds to options.as_typed an argument that the host has taken itself. */
void options_add_as_typed(const char *argument);

bool option_was_given(const char *name);

/* Applies what one option implies for another, and refuses those that conflict. */
void options_settle(void);

/* The same after a change in a running tool, which can refuse nothing. */
void options_settle_change(void);

/* The host's part of --help, or its hidden options. */
void options_print_help(Output *out);
void options_print_hidden(Output *out);
