#include "record/run/state.h"

RunState run_state;
