#include <mpi.h>

int main(int argc, char **argv)
{
    int rank, other;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Irecv(&other, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD, &request);
    MPI_Send(&rank, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD);
    WAIT(&request, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return other == rank;
}
