#pragma once

#include "base/error.h"

// For an argument of the API. What is not a number fails.
static inline bool check_between(const char *what, double value, double least, double most, myr_error *error)
{
    return (value >= least && value <= most) ||
           FAIL(error, MYR_ERROR_ARGUMENT, "%s is %g; it must be from %g to %g", what, value, least, most);
}
