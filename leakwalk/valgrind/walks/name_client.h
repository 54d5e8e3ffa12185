/* Valgrind reads no types, so the tool asks leakwalk-report for the names of variables and fields:
 * see report/symbols/name_server.h. The tool's folder has a link to that program, except on a
 * board. It is started only once the program has ended, which so never sees it. */
#pragma once

void name_client_init(void);

/* Ends leakwalk-report, if it was started. */
void name_client_finish(void);
