#include "record/track/fates.h"

ColumnId fate_column;
