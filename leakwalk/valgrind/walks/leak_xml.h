/* Our part of Valgrind's XML, in memcheck's form. */
#pragma once

#include "core/answers/losses.h"
#include "valgrind/platform/valgrind_api.h"

/* The tool's part of an <error> element. */
void leak_xml_print_record(const LossReport *report);

/* The summaries before and after a check's records, where memcheck would give them. */
void leak_xml_start_check(const LossBook *book);
void leak_xml_end_check(const LossBook *book);
