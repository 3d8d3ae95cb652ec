#include "html.h"

#include <string.h>

void html_text(FILE *page, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(page, "&#%d;", *text);
        else
            fputc(*text, page);
    }
}

void html_base64(FILE *page, const uint8_t *data, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = at; i < at + 3; i++)
            bits = bits << 8 | (i < size ? data[i] : 0);
        for (size_t i = 0; i < 4; i++)
            fputc(at + i <= size ? digits[bits >> (18 - 6 * i) & 63] : '=', page);
    }
}

void html_bytes(FILE *page, uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    double amount = (double)bytes;
    int unit = 0;
    for (; amount >= 1000 && unit < 3; unit++)
        amount /= 1024;
    fprintf(page, "%.*f&nbsp;%s", unit > 0 && amount < 100, amount, units[unit]);
}

void html_milliseconds(FILE *page, double milliseconds)
{
    fprintf(page, "%.*f&nbsp;ms", milliseconds < 10 ? 3 : 1, milliseconds);
}

void html_count(FILE *page, uint64_t count)
{
    uint64_t scale = 1;
    while (count / scale >= 1000)
        scale *= 1000;
    fprintf(page, "%u", (unsigned)(count / scale));
    while (scale /= 1000)
        fprintf(page, "&#8239;%03u", (unsigned)(count / scale % 1000));
}
