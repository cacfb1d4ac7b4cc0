typedef __SIZE_TYPE__ size_t;
void fill8(double *a, int n, int seed), keys(int *k, int n, int m);
void put8(double *a, int first, int last, int step, double v), put4(float *a, int first, int last, int step, double v);
void show8(const double *a, int n), showi(const int *a, int n), near(double v, double bound);
void falls(const double *a, int n), part(int k), done(void);
double byzero(int k), fabs(double), floor(double), round(double), fmax(double, double), fmin(double, double);
void *calloc(size_t, size_t), free(void *);

