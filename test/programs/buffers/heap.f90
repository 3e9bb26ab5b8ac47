! Writes a dataset of 4 x 6 from an array of 4 x 5.
program heap
  use hdf5
  implicit none
  integer(hid_t) :: file, space, x
  integer(hsize_t) :: dims(2) = [4, 6]
  integer, allocatable :: values(:, :)
  integer :: error

  allocate(values(4, 5)) ! allocate
  values = 1
  call h5open_f(error)
  call h5fcreate_f("heap.h5", H5F_ACC_TRUNC_F, file, error)
  call h5screate_simple_f(2, dims, space, error)
  call h5dcreate_f(file, "x", H5T_NATIVE_INTEGER, space, x, error)
  call h5dwrite_f(x, H5T_NATIVE_INTEGER, values, dims, error)
  call h5dclose_f(x, error)
  call h5sclose_f(space, error)
  call h5fclose_f(file, error)
  call h5close_f(error)
end program
