/* Keeps the time that the program spends in an iteration's callback out of the iteration's own.
 * Each function forwards one slot of the class. */
#ifndef H5SAN_HOOKS_VOL_CALLBACKS_H
#define H5SAN_HOOKS_VOL_CALLBACKS_H

#include "runtime/envelope.h"

herr_t forward_link_specific(void *object, const H5VL_loc_params_t *location,
                             H5VL_link_specific_args_t *arguments, hid_t dxpl, void **request);
herr_t forward_object_specific(void *object, const H5VL_loc_params_t *location,
                               H5VL_object_specific_args_t *arguments, hid_t dxpl, void **request);
herr_t forward_attribute_specific(void *object, const H5VL_loc_params_t *location,
                                  H5VL_attr_specific_args_t *arguments, hid_t dxpl, void **request);

#endif
