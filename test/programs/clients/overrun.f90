! Writes as many values as the argument says to a dataset of 4, then reads the dataset back.
program overrun
    use hdf5
    implicit none
    integer(hid_t) :: file, space, dataset
    integer :: status, length, stored(4)
    character(len=8) :: argument

    call get_command_argument(1, argument)
    read (argument, *) length
    call h5open_f(status)
    call h5fcreate_f("data.h5", H5F_ACC_TRUNC_F, file, status)
    call h5screate_simple_f(1, [4_hsize_t], space, status)
    call h5dcreate_f(file, "values", H5T_NATIVE_INTEGER, space, dataset, status)
    call h5sclose_f(space, status)
    call save_values(int(length, hsize_t))
    stored = 0
    call h5dread_f(dataset, H5T_NATIVE_INTEGER, stored, [4_hsize_t], status)
    print "(4i2)", stored
    call h5dclose_f(dataset, status)
    call h5fclose_f(file, status)
    call h5close_f(status)

contains

    subroutine save_values(count)
        integer(hsize_t), intent(in) :: count
        integer :: values(8)

        values = [1, 2, 3, 4, 5, 6, 7, 8]
        call h5screate_simple_f(1, [count], space, status)
        call h5dwrite_f(dataset, H5T_NATIVE_INTEGER, values, [count], status, space, space)
        print "(a)", trim(merge("refused", "written", status < 0))
        call h5sclose_f(space, status)
    end subroutine

end program
