int inner_number(void) { return NUMBER; }
