int printf(const char *, ...);
static char composite[1000000];
int main(void) {
  int primes = 0;
  for (int i = 2; i < 1000000; i++) {
    if (composite[i]) continue;
    primes++;
    for (int j = i + i; j < 1000000; j += i) composite[j] = 1;
  }
  printf("%d\n", primes);
}
