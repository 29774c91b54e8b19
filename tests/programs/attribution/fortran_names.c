// The names that gfortran gives to RELAX, and to Sweep in the module Grid.
void relax_(void) {}
void __grid_MOD_sweep(void) {}  // NOLINT(bugprone-reserved-identifier)

int main(void) { return 0; }
