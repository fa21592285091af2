/* The entry points that take requests. An array may mix the device's requests with MPI's own, so
 * MPI is shown a copy in which the device's are null. */
#include "shmdev/mpi/device.h"
#include "shmdev/mpi/request.h"

#include <stdlib.h>

static struct request *find(const MPI_Request *handle)
{
    return handle ? request_find(*handle) : NULL;
}

/* Completes a request that is done. If `failed` is null an error is raised; otherwise it is one of
 * several, and its communicator is left there, retained, unless an earlier one's is. */
static int complete(MPI_Request *handle, MPI_Status *status, struct comm **failed)
{
    struct request *request = request_find(*handle);
    int error = request_status(request, status);
    if (!failed)
        comm_raise(request->operation.comm, error);
    else if (error && !*failed)
        comm_retain(*failed = request->operation.comm);
    if (failed && status != MPI_STATUS_IGNORE)
        status->MPI_ERROR = error;
    request->active = false;
    if (!request->persistent) {
        request_free(request);
        *handle = MPI_REQUEST_NULL;
    }
    return request_settle(error);
}

static int raise_in_status(struct comm *failed, int native_error)
{
    if (!failed)
        return native_error;
    comm_raise(failed, MPI_ERR_IN_STATUS);
    comm_release(failed);
    return MPI_ERR_IN_STATUS;
}

static bool poll_for(const struct request *request)
{
    if (!request_is_done(request))
        device_poll();
    return request_is_done(request);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    if (!find(request) || !status)
        return PMPI_Wait(request, status);
    request_wait(find(request));
    return complete(request, status, NULL);
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    if (!find(request) || !flag || !status)
        return PMPI_Test(request, flag, status);
    *flag = poll_for(find(request));
    return *flag ? complete(request, status, NULL) : MPI_SUCCESS;
}

int MPI_Request_get_status(MPI_Request request, int *flag, MPI_Status *status)
{
    struct request *own = request_find(request);
    if (!own || !flag || !status)
        return PMPI_Request_get_status(request, flag, status);
    *flag = poll_for(own);
    return *flag ? comm_raise(own->operation.comm, request_status(own, status)) : MPI_SUCCESS;
}

int MPI_Request_free(MPI_Request *request)
{
    if (!find(request))
        return PMPI_Request_free(request);
    request_free(find(request));
    *request = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
}

int MPI_Cancel(MPI_Request *request)
{
    struct request *own = find(request);
    if (!own)
        return PMPI_Cancel(request);
    /* Half of a send-receive cannot be cancelled. */
    if (!own->active || own->companion)
        return comm_raise(own->operation.comm, MPI_ERR_REQUEST);
    device_cancel(&own->operation.transfer);
    return MPI_SUCCESS;
}

int MPI_Start(MPI_Request *request)
{
    struct request *own = find(request);
    if (!own)
        return PMPI_Start(request);
    if (!own->persistent || own->active)
        return comm_raise(own->operation.comm, MPI_ERR_REQUEST);
    return request_start(own);
}

struct batch {
    int count;
    MPI_Request *handles;
    int own, active, done; /* the device's requests, the active of those, and the done of those */
    int natives;           /* MPI's, not null */
    MPI_Request *shown;
};

/* False if the array is all MPI's. */
static bool survey(struct batch *batch, int count, MPI_Request *handles)
{
    *batch = (struct batch){.count = count, .handles = handles};
    for (int i = 0; handles && i < count; i++) {
        const struct request *request = request_find(handles[i]);
        batch->own += request != NULL;
        batch->natives += !request && handles[i] != MPI_REQUEST_NULL;
        batch->active += request && request->active;
        batch->done += request && request->active && request_is_done(request);
    }
    return batch->own > 0;
}

static MPI_Request *show(struct batch *batch)
{
    batch->shown = must_allocate(batch->count * sizeof *batch->shown);
    for (int i = 0; i < batch->count; i++)
        batch->shown[i] = request_find(batch->handles[i]) ? MPI_REQUEST_NULL : batch->handles[i];
    return batch->shown;
}

/* Takes back the copy, and passes on the result of the call that it was shown to. */
static int shown(struct batch *batch, int error)
{
    for (int i = 0; i < batch->count; i++)
        if (!request_find(batch->handles[i]))
            batch->handles[i] = batch->shown[i];
    free(batch->shown);
    return error;
}

static MPI_Status *status_at(MPI_Status *statuses, int i)
{
    return statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : &statuses[i];
}

/* MPI leaves the field alone when all its requests succeed, but one of the device's may yet fail.
 */
static void mark_successes(MPI_Status *statuses, int count, int native_error)
{
    for (int i = 0; i < count && statuses != MPI_STATUSES_IGNORE && !native_error; i++)
        statuses[i].MPI_ERROR = MPI_SUCCESS;
}

static bool is_ready(MPI_Request handle)
{
    const struct request *request = request_find(handle);
    return request && request->active && request_is_done(request);
}

int MPI_Startall(int count, MPI_Request array_of_requests[])
{
    struct batch batch;
    int error = MPI_SUCCESS;
    if (!survey(&batch, count, array_of_requests))
        return PMPI_Startall(count, array_of_requests);
    for (int i = 0; i < count && !error; i++)
        error = MPI_Start(&array_of_requests[i]);
    return error;
}

static bool needs_mpi(const struct batch *batch, const MPI_Status *statuses)
{
    return batch->natives > 0 || (batch->own < batch->count && statuses != MPI_STATUSES_IGNORE);
}

static int complete_all(const struct batch *batch, MPI_Status *statuses, int native_error)
{
    struct comm *failed = NULL;
    mark_successes(statuses, batch->count, native_error);
    for (int i = 0; i < batch->count; i++)
        if (request_find(batch->handles[i]))
            complete(&batch->handles[i], status_at(statuses, i), &failed);
    return raise_in_status(failed, native_error);
}

int MPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status array_of_statuses[])
{
    struct batch batch;
    if (!survey(&batch, count, array_of_requests) || !array_of_statuses)
        return PMPI_Waitall(count, array_of_requests, array_of_statuses);
    if (batch.natives > 0)
        device_keep_awake();
    for (int i = 0; i < count; i++)
        request_wait(request_find(array_of_requests[i]));
    int error = needs_mpi(&batch, array_of_statuses)
                    ? shown(&batch, PMPI_Waitall(count, show(&batch), array_of_statuses))
                    : MPI_SUCCESS;
    return complete_all(&batch, array_of_statuses, error);
}

/* As survey, but makes progress first unless all is done. */
static bool poll_and_survey(struct batch *batch, int count, MPI_Request *handles)
{
    if (survey(batch, count, handles) && batch->done < batch->active) {
        device_poll();
        survey(batch, count, handles);
    }
    return batch->own > 0;
}

int MPI_Testall(int count, MPI_Request array_of_requests[], int *flag,
                MPI_Status array_of_statuses[])
{
    struct batch batch;
    int error = MPI_SUCCESS;
    if (!poll_and_survey(&batch, count, array_of_requests) || !flag || !array_of_statuses)
        return PMPI_Testall(count, array_of_requests, flag, array_of_statuses);
    *flag = batch.done == batch.active;
    if (*flag && needs_mpi(&batch, array_of_statuses))
        error = shown(&batch, PMPI_Testall(count, show(&batch), flag, array_of_statuses));
    return *flag ? complete_all(&batch, array_of_statuses, error) : error;
}

static int test_any(struct batch *batch, int *index, int *flag, MPI_Status *status)
{
    int error = MPI_SUCCESS;
    *index = MPI_UNDEFINED;
    if (batch->natives > 0 || batch->active == 0)
        error = shown(batch, PMPI_Testany(batch->count, show(batch), index, flag, status));
    if (error || *index != MPI_UNDEFINED || batch->active == 0)
        return error;
    for (int i = 0; i < batch->count; i++)
        if ((*flag = is_ready(batch->handles[i])))
            return complete(&batch->handles[*index = i], status, NULL);
    return MPI_SUCCESS;
}

int MPI_Testany(int count, MPI_Request array_of_requests[], int *indx, int *flag,
                MPI_Status *status)
{
    struct batch batch;
    return poll_and_survey(&batch, count, array_of_requests) && indx && flag && status
               ? test_any(&batch, indx, flag, status)
               : PMPI_Testany(count, array_of_requests, indx, flag, status);
}

int MPI_Waitany(int count, MPI_Request array_of_requests[], int *indx, MPI_Status *status)
{
    struct batch batch;
    struct parcc_wait wait = {0};
    int error, flag = false;
    if (!survey(&batch, count, array_of_requests) || !indx || !status)
        return PMPI_Waitany(count, array_of_requests, indx, status);
    while (!(error = test_any(&batch, indx, &flag, status)) && !flag)
        device_pause(&wait);
    device_resume(&wait);
    return error;
}

static int test_some(struct batch *batch, int *found, int *indices, MPI_Status *statuses)
{
    struct comm *failed = NULL;
    int error = MPI_SUCCESS;
    *found = MPI_UNDEFINED;
    if (batch->natives > 0)
        error = shown(batch, PMPI_Testsome(batch->count, show(batch), found, indices, statuses));
    if (batch->active == 0)
        return error;
    *found = *found == MPI_UNDEFINED ? 0 : *found;
    mark_successes(statuses, *found, error);
    for (int i = 0; i < batch->count; i++)
        if (is_ready(batch->handles[i])) {
            complete(&batch->handles[i], status_at(statuses, *found), &failed);
            indices[(*found)++] = i;
        }
    return raise_in_status(failed, error);
}

int MPI_Testsome(int incount, MPI_Request array_of_requests[], int *outcount,
                 int array_of_indices[], MPI_Status array_of_statuses[])
{
    struct batch batch;
    return poll_and_survey(&batch, incount, array_of_requests) && outcount && array_of_indices &&
                   array_of_statuses
               ? test_some(&batch, outcount, array_of_indices, array_of_statuses)
               : PMPI_Testsome(incount, array_of_requests, outcount, array_of_indices,
                               array_of_statuses);
}

int MPI_Waitsome(int incount, MPI_Request array_of_requests[], int *outcount,
                 int array_of_indices[], MPI_Status array_of_statuses[])
{
    struct batch batch;
    struct parcc_wait wait = {0};
    int error;
    if (!poll_and_survey(&batch, incount, array_of_requests) || !outcount || !array_of_indices ||
        !array_of_statuses)
        return PMPI_Waitsome(incount, array_of_requests, outcount, array_of_indices,
                             array_of_statuses);
    while (!(error = test_some(&batch, outcount, array_of_indices, array_of_statuses)) &&
           !*outcount)
        device_pause(&wait);
    device_resume(&wait);
    return error;
}
