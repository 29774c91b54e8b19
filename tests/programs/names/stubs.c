// Calls through the PLT, in a known order. Taking getuid's address gives it a stub of another kind.

int getpid(void);
int getppid(void);
int getuid(void);
int getgid(void);

int (*volatile taken)(void);

int calls_out(void) {
  taken = getuid;
  int sum = getppid();
  sum += getuid();
  sum += getpid();
  return sum + getgid();
}
