// Writing values into a page.
#pragma once

#include <stdint.h>
#include <stdio.h>

// As text, also inside a quoted attribute.
void html_text(FILE *page, const char *text);
void html_base64(FILE *page, const uint8_t *data, size_t size);

// With a unit, or with thin spaces between thousands.
void html_bytes(FILE *page, uint64_t bytes);
void html_milliseconds(FILE *page, double milliseconds);
void html_count(FILE *page, uint64_t count);
