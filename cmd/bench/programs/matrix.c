int printf(const char *, ...);
enum { N = 110 };
static double a[N][N], b[N][N], c[N][N];
int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = i - j / 3.0, b[i][j] = i * 0.5 + j;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++) c[i][j] += a[i][k] * b[k][j];
  printf("%d\n", (int)c[N - 1][N / 2]);
}
