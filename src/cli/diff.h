/* `h5san diff`. */
#ifndef H5SAN_CLI_DIFF_H
#define H5SAN_CLI_DIFF_H

int command_diff(int argc, char **argv);

#endif
