/* What every kernel shares: the status, the choice of back end, and the care of threads.
 *
 * Conventions of all public headers. Buffers belong to the caller, hold packed values, and do not
 * overlap unless a contract says so. A batch of n = 0 is allowed. Outputs mean nothing after a status
 * other than ACC_OK. Inputs are only read, so concurrent calls may share them. A name that ends in
 * _var takes time that depends on its inputs: pass it no secret. */
#ifndef ACC_RUNTIME_H
#define ACC_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ACC_MUST_USE __attribute__((warn_unused_result))

typedef enum {
    ACC_OK,
    ACC_ERR_RANGE,    /* An input is outside the range that the contract states. */
    ACC_ERR_MEMORY,   /* An allocation failed, here or in libcrypto. */
    ACC_ERR_ENCODING, /* The bytes are not the encoding of a point. */
    ACC_ERR_CURVE,    /* The point is not on the curve. */
    ACC_ERR_SUBGROUP, /* The point is outside the group of order r. */
    ACC_ERR_CANCELLED /* The watched flag was raised. */
} acc_status;

/* The name of the index-th back end that this processor runs, fastest first; NULL past the last. */
const char *acc_kernel_available(size_t index);

/* The back end in use, which is at first the fastest. */
const char *acc_kernel_name(void);

/* Switches back end; ACC_ERR_RANGE if the name is not available. A modulus keeps the one it was made on. */
ACC_MUST_USE acc_status acc_kernel_choose(const char *name);

/* Makes this thread's long calls return ACC_ERR_CANCELLED soon after *flag becomes non-zero.
 * The flag must live until the next call of acc_watch; NULL stops watching. */
void acc_watch(const int *flag);

/* Keeps a live thread, given by its pthread_t, off the core that the caller is on, if it has another.
 * Linux often starts a thread on its parent's core, and takes milliseconds to move it. Elsewhere a no-op. */
void acc_keep_apart(unsigned long thread);

#endif
