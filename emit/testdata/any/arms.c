#include <stdio.h>

int main (void)
{
  int a[4] = {0}, i;
  if (a[0] == 0)
    for (i = 0; i < 4; i++)
      {
#ifdef OTHER
	/* the arm that isn't read */
	a[i] = -i;
#else
	a[i] = i;
#endif
      }
  else
    {
      a[1] = 7;
    }
  printf ("%d\n", a[1]);
  return 0;
}
