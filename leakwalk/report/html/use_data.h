/* The page's sizes, lifetimes and unused blocks, by stack. */
#pragma once

#include "report/html/stack_table.h"

/* Adds the key "use", if the run tracked that. */
void use_data_add(json_object *run, StackTable *stacks, const UseProfile *use);
