#pragma once

#include "base/text.h"

/* The lines that have grown steadily, under a heading. Nothing if there are none. */
void list_trends(Printer print, UInt most);
