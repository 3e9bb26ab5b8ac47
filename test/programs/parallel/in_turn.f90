! 2 ranks write the same elements of /ordered with a message between, and of /racing without.
program in_turn
  use hdf5
  implicit none
  include 'mpif.h'
  integer(hid_t) :: list, file, space, ordered, racing
  integer(hsize_t) :: shape(2) = [3, 2]
  integer :: rank, error, token(1), values(3, 2)

  call mpi_init(error)
  call mpi_comm_rank(MPI_COMM_WORLD, rank, error)
  values = rank
  token = 0
  call h5open_f(error)
  call h5pcreate_f(H5P_FILE_ACCESS_F, list, error)
  call h5pset_fapl_mpio_f(list, MPI_COMM_WORLD, MPI_INFO_NULL, error)
  call h5fcreate_f('a.h5', H5F_ACC_TRUNC_F, file, error, access_prp=list)
  call h5pclose_f(list, error)
  call h5screate_simple_f(2, shape, space, error)
  call h5dcreate_f(file, 'ordered', H5T_NATIVE_INTEGER, space, ordered, error)
  call h5dcreate_f(file, 'racing', H5T_NATIVE_INTEGER, space, racing, error)
  if (rank == 1) call mpi_recv(token, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call h5dwrite_f(ordered, H5T_NATIVE_INTEGER, values, shape, error)
  if (rank == 0) call mpi_send(token, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
  call h5dwrite_f(racing, H5T_NATIVE_INTEGER, values, shape, error)
  call h5dclose_f(ordered, error)
  call h5dclose_f(racing, error)
  call h5sclose_f(space, error)
  call h5fclose_f(file, error)
  call h5close_f(error)
  call mpi_finalize(error)
end program
