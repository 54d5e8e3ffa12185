#include "record/blocks/pool_chunks.h"

bool pools_are_hidden;
Table site_marks_of_pools;

void site_give_to_pools(unsigned site)
{
    *TABLE_REACH(bool, site_marks_of_pools, site) = true;
}
