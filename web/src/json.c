// What jansson.h needs beyond the calls that json.js answers.
#include <jansson.h>

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

// In json.js. On failure, it writes the browser's message to `cause`.
json_t *json_parse(const char *buffer, size_t size, char *cause, size_t cause_size);

json_t *json_loadb(const char *buffer, size_t size, size_t flags, json_error_t *error)
{
    (void)flags;
    *error = (json_error_t){.line = 1, .column = 1};
    return json_parse(buffer, size, error->text, sizeof error->text);
}

size_t json_dumpb(const json_t *value, char *buffer, size_t size, size_t flags)
{
    char *text = json_dumps(value, flags);
    size_t length = text ? strlen(text) : 0;
    if (text && length <= size)
        memcpy(buffer, text, length); // NOLINT(bugprone-not-null-terminated-result): Jansson writes no terminator
    free(text);
    return length;
}

json_t *json_integer(json_int_t number)
{
    return json_real((double)number);
}

json_t *json_pack(const char *format, ...)
{
    json_t *object = json_object();
    int failed = 0;
    va_list arguments;
    va_start(arguments, format);
    for (const char *member = format; (member = strchr(member, 's')); member++) {
        const char *key = va_arg(arguments, const char *);
        json_t *value = member[1] == 'f'   ? json_real(va_arg(arguments, double))
                        : member[1] == 'I' ? json_integer(va_arg(arguments, json_int_t))
                        : member[1] == 'b' ? json_boolean(va_arg(arguments, int))
                        : member[1] == 'o' ? va_arg(arguments, json_t *)
                                           : NULL;
        failed |= json_object_set_new(object, key, value);
    }
    va_end(arguments);
    if (!failed)
        return object;
    json_decref(object);
    return NULL;
}
