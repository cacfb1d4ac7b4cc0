/* Centres and integrates each column of a table, which is the wrong order for
   C's arrays. A centred column must add up to nothing. */
#include <math.h>
#include <stdio.h>

#define ROWS 2000
#define COLUMNS 1500

static double table[ROWS][COLUMNS], running[ROWS][COLUMNS];

static void integrate(void)
{
    for (int j = 0; j < COLUMNS; j++) {
        double mean = 0;
        for (int i = 0; i < ROWS; i++)
            mean += table[i][j];
        mean /= ROWS;
        running[0][j] = table[0][j] - mean;
        for (int i = 1; i < ROWS; i++)
            running[i][j] = running[i - 1][j] + (table[i][j] - mean);
    }
}

int main(void)
{
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            table[i][j] = (7 * i + j) % 23;
    for (int round = 0; round < 20; round++) {
        table[round][round] += running[ROWS / 2][round];
        integrate();
    }
    printf("half way %.6f\n", running[ROWS / 2][3]);
    for (int j = 0; j < COLUMNS; j++)
        if (!(fabs(running[ROWS - 1][j]) < 1e-6))
            return 1;
    puts("the columns are centred");
    return 0;
}
