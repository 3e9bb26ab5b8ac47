/* `h5san doctor`: will h5san work for this command, and if not, what is the fix? */
#ifndef H5SAN_CLI_DOCTOR_H
#define H5SAN_CLI_DOCTOR_H

#include "cli/cli.h"

int command_doctor(int argc, char **argv);

#endif
