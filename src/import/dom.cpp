// simdjson's own tree can only be walked in order, so it is copied to one whose arrays can be indexed.
#include "import/dom.h"

#include <simdjson.h>

#include <algorithm>
#include <cstring>
#include <memory_resource>

using simdjson::dom::element;

// An object with more members is sorted by key.
constexpr uint32_t FEW_MEMBERS = 16;

struct dom_document {
    std::unique_ptr<uint8_t[]> texts;
    std::pmr::monotonic_buffer_resource values;
    dom_value root{};
};

static bool key_is_before(const dom_value &a, const dom_value &b)
{
    return std::strcmp(a.key, b.key) < 0;
}

// Its own count stops at 2^24.
template <class container> static dom_value *make_items(dom_document &document, container source, dom_value &target)
{
    for (auto item = source.begin(); item != source.end(); ++item)
        target.size++;
    auto *items = static_cast<dom_value *>(document.values.allocate(target.size * sizeof target, alignof(dom_value)));
    target.items = items;
    return items;
}

// The parser refuses more than 1,024 levels.
static dom_value copy_value(dom_document &document, element source, const char *key)
{
    dom_value value{key, DOM_NULL, 0, {}};
    if (source.is_object()) {
        value.kind = DOM_OBJECT;
        simdjson::dom::object members = source;
        dom_value *first = make_items(document, members, value), *next = first;
        for (auto member = members.begin(); member != members.end(); ++member)
            *next++ = copy_value(document, member.value(), member.key_c_str());
        if (value.size > FEW_MEMBERS)
            std::stable_sort(first, next, key_is_before);
    } else if (source.is_array()) {
        value.kind = DOM_ARRAY;
        simdjson::dom::array items = source;
        dom_value *next = make_items(document, items, value);
        for (element item : items)
            *next++ = copy_value(document, item, nullptr);
    } else if (source.is_string()) {
        value.kind = DOM_TEXT;
        value.text = source.get_c_str();
        value.size = static_cast<uint32_t>(source.get_string_length());
    } else if (source.is_number()) {
        value.kind = DOM_NUMBER;
        value.number = source.get_double();
    } else if (source.is_bool()) {
        value.kind = source.get_bool() ? DOM_TRUE : DOM_FALSE;
    }
    return value;
}

dom_document *dom_parse(const uint8_t *text, size_t size, const char **cause)
{
    try {
        simdjson::dom::document parsed;
        simdjson::dom::parser parser;
        element root = parser.parse_into_document(parsed, text, size);
        parser = simdjson::dom::parser();
        auto document = std::make_unique<dom_document>();
        document->root = copy_value(*document, root, nullptr);
        document->texts = std::move(parsed.string_buf);
        return document.release();
    } catch (const simdjson::simdjson_error &failure) {
        *cause = failure.error() == simdjson::MEMALLOC ? nullptr : simdjson::error_message(failure.error());
    } catch (const std::bad_alloc &) {
        *cause = nullptr;
    }
    return nullptr;
}

void dom_destroy(dom_document *document)
{
    delete document;
}

const dom_value *dom_root(const dom_document *document)
{
    return &document->root;
}

const dom_value *dom_get(const dom_value *object, const char *key)
{
    if (!dom_is(object, DOM_OBJECT))
        return nullptr;
    const dom_value *first = object->items, *end = first + object->size;
    if (object->size > FEW_MEMBERS) {
        end = std::upper_bound(first, end, dom_value{key, DOM_NULL, 0, {}}, key_is_before);
        first = end - (end > first);
    }
    for (; end > first; end--)
        if (end[-1].key[0] == key[0] && std::strcmp(end[-1].key, key) == 0)
            return end - 1;
    return nullptr;
}
