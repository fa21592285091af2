/* </script><img src=x onerror="document.title='broken'"> & "quotes" */
#include <stdio.h>
static double a[1000], b[1000];
int main(void)
{
    double t;
    for (int i = 0; i < 1000; i++) {
        t = i * 0.5;
        a[i] = t * t;
    }
    puts("between");
    for (int i = 1; i < 1000; i++)
        b[i] = b[i - 1] + 1;
    for (int i = 0; i < 1000; i += 500)
        b[i] += getchar();
    return 0;
}
