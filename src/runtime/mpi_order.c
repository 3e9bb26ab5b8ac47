#include "runtime/mpi_order.h"

_Atomic uint64_t mpi_order_count;
bool mpi_order_is_trusted;
