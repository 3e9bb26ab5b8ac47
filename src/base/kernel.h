/* Numbers that old kernel headers lack. A wheel is built with those, and runs on new kernels. */
#ifndef H5SAN_BASE_KERNEL_H
#define H5SAN_BASE_KERNEL_H

#include <linux/magic.h>
#include <sys/syscall.h>

#ifndef XFS_SUPER_MAGIC
#define XFS_SUPER_MAGIC 0x58465342
#endif
#ifndef OVERLAYFS_SUPER_MAGIC
#define OVERLAYFS_SUPER_MAGIC 0x794c7630
#endif

#if (defined __x86_64__ && defined __LP64__) || defined __aarch64__ || defined __powerpc64__
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#endif

#endif
