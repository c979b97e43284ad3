// Prints through most of the C library, the intrinsics that clang emits, and variadic calls.
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct big { long a, b, c; };
typedef int lanes __attribute__((vector_size(16)));

static double sum(int n, ...) {
  va_list list, copy;
  va_start(list, n);
  va_copy(copy, list);
  double total = va_arg(copy, int);
  while (n--) total += va_arg(list, int), total += va_arg(list, double);
  total += va_arg(list, struct big).c;
  va_end(list);
  return total;
}

static void say(const char *format, ...) {
  va_list list;
  va_start(list, format);
  vfprintf(stdout, format, list);
  va_end(list);
}

static int started;
__attribute__((constructor)) static void start(void) { started = 7; }

int main(int argc, char **argv) {
  say("%d %s %g %lld\n", started, argv[argc] ? "more" : "end", sum(2, 1, 2.5, 3, 4.25, (struct big){1, 2, 3}), -1LL << 63);
  printf("[%5d|%-5d|%05d|%+.3d|%#x|%#o|%X|%hhd|%hu|%zu|%.0d|%*d|%c|%5.2s|%%]\n", 1, 2, -3, 4, 255, 8, 0xabc, 200, -1, (size_t)9, 0, -4, 5, 'x', "abc");
  double samples[] = {0, -0.0, 1.5, 100000, 1e6, 1e-5, 123456.789, 9.9999999, 1e300, INFINITY};
  for (int i = 0; i < 10; i++) printf("%.2f %e %g %#G %010.3g %#.0f\n", samples[i], samples[i], samples[i], samples[i], samples[i], samples[i]);

  char *text = calloc(4, 2), small[6];
  text = strcat(strcpy(realloc(text, 32), "hello"), ", world");
  printf("%d %s ", snprintf(small, sizeof small, "%s", text), small);
  printf("%zu %s %s %s %d %d\n", strlen(text), strchr(text, 'o'), strrchr(text, 'o'), strstr(text, "wor"), strncmp(text, "help", 3), atoi(" -12x"));
  char *end;
  long number = strtol(strcpy(small, "0X1fg"), &end, 0);
  printf("%ld %s %lu %ld\n", number, end, strtoul("-017", 0, 0), strtol("99999999999999999999", 0, 10));
  memmove(text + 1, text, 4);
  fwrite(text, 1, 6, stdout), putchar('\n'), free(text);

  for (volatile int i = -3; i < 4; i++) {
    unsigned u = i * 0x12345678u;
    int product, wrapped = __builtin_mul_overflow(i, 1 << 30, &product);
    printf("%d %d %x %x %d %d\n", __builtin_popcount(u), __builtin_clz(u | 1), __builtin_bswap32(u), __builtin_rotateleft32(u, i), wrapped, product);
    __int128 wide = ((__int128)i * 0x123456789abcdef1 * 0x1000000007) / 77 >> 3;
    printf("%llx %llx %g\n", (long long)(wide >> 64), (long long)wide, (double)wide);
    printf("%g %g %g %.6f %g\n", fmin(i, NAN), floor(i / 2.0), fmaf(i, 0.1f, 3), sin(i) + pow(2, i), copysign(sqrt(abs(i)), i));
    lanes v = (lanes){1, 2, 3, 4} * i;
    v = __builtin_shufflevector(v, v > 2, 7, 0, 5, 2);
    int cell = 5, expected = i + 5, sized[i + 4];
    __atomic_fetch_nand(&cell, ~i, __ATOMIC_SEQ_CST), __atomic_fetch_max(&cell, 5, __ATOMIC_SEQ_CST);
    sized[i + 3] = __atomic_compare_exchange_n(&cell, &expected, 9, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    printf("%d %d %d %d\n", __builtin_reduce_add(v), __builtin_reduce_max(v), cell, sized[i + 3]);
  }
  void *labels[] = {&&first, &&second};
  goto *labels[argc];
first:
  puts("first");
second:
  puts("second");
}
