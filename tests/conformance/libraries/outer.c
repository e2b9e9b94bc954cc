int inner_number(void);

int outer_number(void) { return inner_number(); }
