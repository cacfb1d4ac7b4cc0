/* Estimates the area of the Mandelbrot set, about 1.5066, by counting the
   points of a grid that do not escape. */
#include <math.h>
#include <stdio.h>

#define SIDE 1000
#define PATIENCE 1000

static int stays(double cx, double cy)
{
    double x = 0, y = 0;
    for (int step = 0; step < PATIENCE; step++) {
        double next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
        if (x * x + y * y > 4)
            return 0;
    }
    return 1;
}

int main(void)
{
    const double cell = 2.5 / SIDE;
    long inside = 0;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            inside += stays(-2 + (column + 0.5) * cell, -1.25 + (row + 0.5) * cell);

    double area = inside * cell * cell;
    printf("area %.3f\n", area);
    if (fabs(area - 1.5066) > 0.01)
        return 1;
    puts("the area is right");
    return 0;
}
