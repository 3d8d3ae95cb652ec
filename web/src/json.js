// An Emscripten library that answers the calls of jansson.h with the browser's JSON.
addToLibrary({
    $Json__deps: ["free"],
    $Json: {
        /** @type {any[]} By handle. 0 is NULL, which has no members and passes no test. */
        values: [{}],
        /** @type {number[]} The C strings that were lent. */
        strings: [],
        owners: 0,
        /** @param {unknown} value */
        lend: (value) => (value === undefined ? 0 : Json.values.push(value) - 1),
        /** @param {unknown} value */
        give: (value) => {
            Json.owners++;
            return Json.lend(value);
        },
        /** @param {number} handle */
        release: (handle) => {
            if (!handle || --Json.owners > 0) return;
            Json.values.length = 1;
            for (const string of Json.strings.splice(0)) _free(string);
        },
    },

    /** @type {(buffer: number, size: number, cause: number, causeSize: number) => number} */
    json_parse: (buffer, size, cause, causeSize) => {
        try {
            return Json.give(JSON.parse(UTF8ToString(buffer, size)));
        } catch (error) {
            stringToUTF8(String(error), cause, causeSize);
            return 0;
        }
    },
    json_parse__deps: ["$Json", "$UTF8ToString", "$stringToUTF8", "$stringToNewUTF8"],
    /** @type {(value: number, indent: number) => number} */
    json_dumps: (value, indent) => (value ? stringToNewUTF8(JSON.stringify(Json.values[value], null, indent)) : 0),
    /** @param {number} value */
    json_decref: (value) => Json.release(value),

    /** @param {number} value */
    json_is_number: (value) => typeof Json.values[value] === "number",
    /** @param {number} value */
    json_is_string: (value) => typeof Json.values[value] === "string",
    /** @param {number} value */
    json_is_boolean: (value) => typeof Json.values[value] === "boolean",
    /** @param {number} value */
    json_is_true: (value) => Json.values[value] === true,
    /** @param {number} value */
    json_is_null: (value) => Json.values[value] === null,

    /** @param {number} value */
    json_number_value: (value) => (typeof Json.values[value] === "number" ? Json.values[value] : 0),
    /** @param {number} value */
    json_string_value: (value) => {
        if (typeof Json.values[value] !== "string") return 0;
        Json.strings.push(stringToNewUTF8(Json.values[value]));
        return Json.strings.at(-1);
    },
    /** @param {number} array */
    json_array_size: (array) => (Array.isArray(Json.values[array]) ? Json.values[array].length : 0),
    /** @type {(array: number, index: number) => number} */
    json_array_get: (array, index) => (Array.isArray(Json.values[array]) ? Json.lend(Json.values[array][index]) : 0),
    /** @type {(object: number, key: number) => number} */
    json_object_get: (object, key) => {
        const members = Json.values[object] ?? {};
        const name = UTF8ToString(key);
        return Object.hasOwn(members, name) ? Json.lend(members[name]) : 0;
    },

    /** @param {number} number */
    json_real: (number) => (Number.isFinite(number) ? Json.give(number) : 0),
    /** @param {number} on */
    json_boolean: (on) => Json.give(Boolean(on)),
    /** @param {number} text */
    json_string: (text) => Json.give(UTF8ToString(text)),
    json_array: () => Json.give([]),
    json_object: () => Json.give({}),
    /** @type {(array: number, item: number) => number} */
    json_array_append_new: (array, item) => {
        if (array && item) Json.values[array].push(Json.values[item]);
        Json.release(item);
        return array && item ? 0 : -1;
    },
    /** @type {(object: number, key: number, item: number) => number} */
    json_object_set_new: (object, key, item) => {
        if (object && item) Json.values[object][UTF8ToString(key)] = Json.values[item];
        Json.release(item);
        return object && item ? 0 : -1;
    },
});
