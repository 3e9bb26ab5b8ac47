! One mistake after another, on datasets of shape (3, 5).
program mistakes
  use hdf5
  implicit none
  integer(hid_t) :: file, space, memory, dset, other, list
  integer(hsize_t) :: dims(2) = [3, 5], one(1) = [1], point(2, 1)
  integer :: values(3, 5) = 1, status

  call h5open_f(status)
  call h5fcreate_f('mistakes.h5', H5F_ACC_TRUNC_F, file, status)
  call h5screate_simple_f(2, dims, space, status)
  call h5screate_simple_f(2, dims, memory, status)
  call h5dcreate_f(file, 'u', H5T_STD_I8LE, space, dset, status)
  call h5dcreate_f(file, 'u', H5T_STD_I8LE, space, other, status)

  values(2, 4) = 300
  call h5dwrite_f(dset, H5T_NATIVE_INTEGER, values, dims, status)
  values = 1

  call h5sselect_hyperslab_f(space, H5S_SELECT_SET_F, [1_hsize_t, 0_hsize_t], dims, status)
  call h5dwrite_f(dset, H5T_NATIVE_INTEGER, values, dims, status, memory, space)

  point(:, 1) = [2, 7]
  call h5screate_simple_f(1, one, memory, status)
  call h5sselect_elements_f(space, H5S_SELECT_SET_F, 2, 1_size_t, point, status)
  call h5dread_f(dset, H5T_NATIVE_INTEGER, values, dims, status, memory, space)

  call h5pcreate_f(H5P_DATASET_CREATE_F, list, status)
  call h5pset_chunk_f(list, 2, [4_hsize_t, 2_hsize_t], status)
  call h5dcreate_f(file, 'v', H5T_STD_I8LE, space, other, status, list)
  call h5dclose_f(dset, status)
  call h5fclose_f(file, status)
end program
