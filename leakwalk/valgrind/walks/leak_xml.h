/* Our part of Valgrind's XML, in the form that --xml-format asks for. */
#pragma once

#include "core/answers/losses.h"
#include "valgrind/platform/valgrind_api.h"

/* What the core leaves to the tool of an <error>. */
void leak_xml_print_record(const LossReport *report);

/* Of the latest check, where memcheck would give one. */
void leak_xml_print_summary(const LossBook *book, Bool is_at_exit);
