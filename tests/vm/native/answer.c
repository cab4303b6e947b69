/* Stands for a library of the Runtime. */
int answer(void) { return 42; }
