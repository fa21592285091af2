struct field {
    int rows, columns;
    double *data;
};

void relax(struct field *to, const struct field *from);
void advance(struct field *now, struct field *next);
