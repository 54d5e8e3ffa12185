#include "valgrind/track/pointers/listener.h"

const PointerListener *pointer_listener;
