#include <stdio.h>

/* No file defines this, so the program only links if it is inlined. */
inline int twice(int k) { return 2 * k; }

int main(void)
{
    int number = 0, odd = 0;
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < 4; j++) {
            printf("%d\n", twice(number));
            number++;
        }
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < 4; j++) {
            printf("%d\n", odd);
            odd += odd % 3 + j;
        }
    return 0;
}
