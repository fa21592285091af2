// isl would take minutes over this nest, in few of the operations that it counts itself.
// RUN: %parcc %s --report | FileCheck %s
double a[100000];

void f(int n)
{
    // CHECK: [[@LINE+1]]:5: remark: sequential: the loop exceeds the limit on analysis effort
    for (int i = 0; i < n; i++)
        for (int j = i; j < 2 * n; j++)
            for (int k = j; k < i + n; k++)
                for (int p = k; p < j + n; p++)
                    for (int q = p; q < k + n; q++)
                        for (int r = q; r < p + n; r++)
                            a[i + j + k + p + q + r] += a[i + j + k + p + q + r + 1];
}
