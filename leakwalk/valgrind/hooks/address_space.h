/* Follows the program as it maps and unmaps memory. */
#pragma once

void address_space_register(void);
