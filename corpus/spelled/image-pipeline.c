/* An unsharp mask in four stages, which pass whole images through scratch memory. */
#include <stdlib.h>
void sharpen(int h, int w, const double *in, double *out) {
    double *across = malloc(sizeof(double) * h * w);
    double *blurred = malloc(sizeof(double) * h * w);
    double *detail = malloc(sizeof(double) * h * w);
    for (int y = 0; y < h; y++)
        for (int x = 1; x < w - 1; x++)
            across[y * w + x] = in[y * w + x - 1] + 2 * in[y * w + x] + in[y * w + x + 1];
    for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++)
            blurred[y * w + x] = across[(y - 1) * w + x] + 2 * across[y * w + x] + across[(y + 1) * w + x];
    for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++)
            detail[y * w + x] = in[y * w + x] - 0.0625 * blurred[y * w + x];
    for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++)
            out[y * w + x] = in[y * w + x] + 0.5 * detail[y * w + x];
    free(across);
    free(blurred);
    free(detail);
}
/* --- plain --- */
#define ACROSS(y) (in[y][x - 1] + 2 * in[y][x] + in[y][x + 1])
static void flat(int h, int w, double in[restrict h][w], double out[restrict h][w]) {
    for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++)
            out[y][x] = in[y][x] + 0.5 * (in[y][x] - 0.0625 * (ACROSS(y - 1) + 2 * ACROSS(y) + ACROSS(y + 1)));
}
void sharpen(int h, int w, const double *in, double *out) { flat(h, w, (void *)in, (void *)out); }
/* --- driver --- 2200 x 2200 */
void sharpen(int, int, const double *, double *);
void run(int n, double *a, double *b, double *c) {
    for (int k = 0; k < 8; k++)
        sharpen(n, n, a, b);
}
