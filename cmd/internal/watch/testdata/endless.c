#include <unistd.h>
static double wide[1000][512];
static int narrow[10], many[100000];
int main(void)
{
    int i, j;
    /* One loop needs much memory, one runs often, one is long, and the last is never reached. */
    for (i = 0; i < 1000; i++)
        wide[i][0] = i;
    for (j = 0; j < 5; j++)
        for (i = 0; i < 10; i++)
            narrow[i] = j;
    i = 0;
    while (i < 100000)
        many[i++] = 1;
    pause();
    for (i = 0; i < 10; i++)
        narrow[i] = 0;
    return narrow[0] + many[0] + wide[0][0];
}
