/* Sizes that attributes and prefixes decide. Each parallel loop has a twin that the true size makes a recurrence. */
typedef enum { LOW, HIGH = 300 } __attribute__((__packed__)) level;
struct sample { char tag; level value; };
void stamp(int n, unsigned char *p)
{
/* expect: parallel */
    for (int i = 0; i < n; i++) {
        *p = i;
        p += sizeof(struct sample);
    }
}
void by_enum(int n, double *a)
{
    for (int i = 0; i < n; i++)
        a[sizeof(level) * i + 2] = a[sizeof(level) * i] / 2 + 1;
}
void by_string(int n, double *a)
{
/* expect: parallel */
    for (int i = 0; i < n; i++)
        a[sizeof U"a" * i + 4] = a[sizeof U"a" * i] / 2 + 1;
/* expect: exactly serial */
    for (int i = 0; i < n; i++)
        a[sizeof u"a" * i + 4] = a[sizeof u"a" * i] / 2 + 1;
}
void by_query(int n, double *a)
{
#if __has_attribute(no_such_attribute) || __has_builtin(__builtin_no_such_function)
#define GAP 0
#else
#define GAP 1
#endif
    for (int i = 0; i < n; i++)
        a[i + GAP] = a[i] / 2 + i;
}
/* --- driver --- */
#include <stdio.h>
void stamp(int, unsigned char *), by_enum(int, double *), by_string(int, double *), by_query(int, double *);
static unsigned char bytes[8000];
static double a[8010];
int main(void)
{
    double sum = 0;
    stamp(1000, bytes);
    by_enum(1000, a);
    by_string(1000, a);
    by_query(1000, a);
    for (int i = 0; i < 8000; i++)
        sum += i * (bytes[i] + a[i]);
    printf("%.17g\n", sum);
}
