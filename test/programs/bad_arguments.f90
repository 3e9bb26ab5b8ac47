program bad_arguments
  use hdf5
  implicit none
  integer(hid_t) :: space, list
  integer :: status

  call h5open_f(status)
  call h5screate_simple_f(2, [7_hsize_t, 4_hsize_t], space, status, [5_hsize_t, 4_hsize_t])
  call h5pcreate_f(H5P_DATASET_CREATE_F, list, status)
  call h5pset_chunk_f(list, 3, [2_hsize_t, 3_hsize_t, 0_hsize_t], status)
  call h5pclose_f(list, status)
  call h5close_f(status)
end program
