// The C++ library's printing of numbers, which is several times quicker than printf's and ignores the locale.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

enum { FLOAT_TEXT_BYTES = 16 };

// Writes what "%.9g" would, which tells any two floats apart, and returns its end. It adds no terminator.
char *print_float(char text[FLOAT_TEXT_BYTES], float value);

#ifdef __cplusplus
}
#endif
