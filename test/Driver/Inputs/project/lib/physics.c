#include "physics.h"
double force(double x) { return STIFFNESS * x; }
