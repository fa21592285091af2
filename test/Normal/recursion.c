// Recursion over values becomes a helper, and a function pointer a choice among its targets.
// RUN: %differential %s --ranks 3 --transports auto
#include <math.h>
#include <stdio.h>

enum { N = 40 };
static const int coins[3] = {1, 3, 4};
static int modulus = 1;
static double out[N];

static int ways(int amount)
{
    int count = amount == 0;
    for (int k = 0; k < 3; k++)
        if (coins[k] <= amount)
            count += ways(amount - coins[k]);
    return count % modulus;
}

static int is_odd(int n);

static int is_even(int n)
{
    return n == 0 || is_odd(n - 1);
}

static int is_odd(int n)
{
    return n != 0 && is_even(n - 1);
}

static double square(double x)
{
    return x * x;
}

static double root(double x)
{
    return sqrt(x);
}

static double noisy(double x)
{
    printf("%a\n", x);
    return x;
}

static double area(double (*f)(double), double a, double b, int depth)
{
    double middle = (a + b) / 2;
    if (depth == 0)
        return f(middle) * (b - a);
    return area(f, a, middle, depth - 1) + area(f, middle, b, depth - 1);
}

static void integrate(double (*f)(double))
{
    for (int i = 0; i < N; i++) // splits
        out[i] += area(f, i, i + 1, 3) - f(i);
}

int main(void)
{
    modulus += 1000;
    for (int i = 0; i < N; i++) // splits
        out[i] = ways(i % 15) + is_even(i);
    integrate(square);
    integrate(root);
    integrate(noisy);
    for (int i = 0; i < N; i++)
        printf("%a\n", out[i]);
}
