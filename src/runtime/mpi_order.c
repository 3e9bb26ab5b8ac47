#include "runtime/mpi_order.h"

struct mpi_order mpi_order;
bool mpi_order_is_trusted;
