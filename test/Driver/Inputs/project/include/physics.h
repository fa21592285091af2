double force(double x);
