# A sum over the adjacent members of one record stays inside the loop over records, with or without a condition.
cat > masked.c <<'END'
#include <math.h>
#define BANDS 9
struct pixel { float band[BANDS]; };
float contrast(int h, int w, const struct pixel *p, const int *hidden)
{
    float total = 0;
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            if (!hidden[x + y * w]) {
                float light = 0;
                for (int b = 0; b < BANDS; b++)
                    light += p[x + y * w].band[b];
                float d = (p[x + y * w].band[1] - p[x + y * w].band[7]) / light;
                total += sqrtf(d * d + 1);
            }
    return total;
}
END
sed 's/if (!hidden.*)//' masked.c > plain.c
for source in masked.c plain.c; do
    restructure --machine=x86-64-v4 $source > out.c || fail "$source is refused"
    lacks out.c 'moved outwards'
done
