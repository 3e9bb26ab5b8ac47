! Passes Fortran's kinds of storage as buffers. A dataset's name says what is wrong; "ok" is right.
module fields
  use hdf5
  use iso_c_binding
  implicit none
  integer(hid_t) :: file
  real(4), target :: pressure(6)
contains
  subroutine put(name, type, count, address)
    character(*) :: name
    integer(hid_t) :: type, space, dataset
    integer :: count, error
    type(c_ptr) :: address
    call h5screate_simple_f(1, [int(count, hsize_t)], space, error)
    call h5dcreate_f(file, name, type, space, dataset, error)
    call h5dwrite_f(dataset, type, address, error)
    call h5dclose_f(dataset, error)
    call h5sclose_f(space, error)
  end subroutine

  subroutine locals()
    integer, target :: counts(4)
    real(8), allocatable, target :: grown(:)
    counts = 1
    allocate (grown(4), source=1d0)
    call put("local_size", H5T_NATIVE_INTEGER, 5, c_loc(counts))
    call put("local_type", H5T_NATIVE_REAL, 4, c_loc(counts))
    call put("allocatable", H5T_NATIVE_REAL, 4, c_loc(grown))
    call put("ok_allocatable", H5T_NATIVE_DOUBLE, 4, c_loc(grown))
  end subroutine
end module

program storage
  use fields
  implicit none
  integer :: error
  real(4), target :: first(2), second(2)
  common /both/ first, second
  call h5open_f(error)
  call h5fcreate_f("storage.h5", H5F_ACC_TRUNC_F, file, error)
  call locals()
  call put("module_size", H5T_NATIVE_DOUBLE, 6, c_loc(pressure))
  call put("ok_common", H5T_NATIVE_REAL, 4, c_loc(first))
  call put("common_size", H5T_NATIVE_REAL, 5, c_loc(first))
  call h5fclose_f(file, error)
  call h5close_f(error)
end program
