! Leaks one group, and ends without h5close_f as many programs do.
program leak
  use hdf5
  implicit none
  integer(hid_t) :: file, group
  integer :: status

  call h5open_f(status)
  call h5fcreate_f("a.h5", H5F_ACC_TRUNC_F, file, status)
  call h5gcreate_f(file, "g", group, status)
  call h5fclose_f(file, status)
end program leak
