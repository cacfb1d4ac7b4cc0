#include <stdio.h>

static void fill(int mode, int n, int *y)
{
	int i;
	if (mode == 0)
		for (i = 0; i < n; i++)
			y[i] += 1;
	else if (mode == 1) for (i = 0; i < n; i++) y[i] *= 2; else y[0] = 9;
	y[1]++; for (i = 0; i < n; i++) y[i]--; for (i = 0; i < n; i++) y[i] += i; /* both */
	if (mode == 2) {
		for (i = 0; i < n; i++) { for (int j = 0; j < 1; j++) y[i + j] += 3; }
	}
}

int main(void)
{
	int y[3] = {0};
	fill(0, 3, y), fill(1, 3, y), fill(2, 3, y);
	printf("%d %d %d\n", y[0], y[1], y[2]);
	return 0;
}
