/* Uses the static, the managed variable and the function pointer of lender.cu. */
#include "proof.h"

__device__ int next_static(), next_managed();
extern __device__ int (*stored_function)();
ON_GPU(borrower_static, next_static())
ON_GPU(borrower_managed, next_managed())
ON_GPU(call_stored_function, stored_function())

/* cudart has set up its managed variables by the time that this one is registered. */
__managed__ int own_managed = 20;
ON_GPU(borrower_own_managed, ++own_managed)
EXPORT int add_ten_to_own_managed() { return own_managed += 10; }
