// A JSON value. You should not need to change this file.
//
// Read one with value["hand"][0].as_int(). A missing key or index gives null.
// Build one with Json::object({{"bid", 3}, {"cards", Json::list({1, 2})}}).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace referee {

class Json {
  public:
    enum class Kind : std::uint8_t { null, boolean, number, string, list, object };

    Json() = default;
    Json(bool value) : kind_(Kind::boolean), text_(value ? "true" : "false") {}
    Json(const char *text) : kind_(Kind::string), text_(text) {}
    Json(std::string text) : kind_(Kind::string), text_(std::move(text)) {}

    template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
    Json(Integer number) : kind_(Kind::number), text_(std::to_string(number)) {}

    // JSON has no NaN and no infinity, so they become null.
    Json(double number) {
        if (!std::isfinite(number)) {
            return;
        }
        kind_ = Kind::number;
        char digits[32];
        std::snprintf(digits, sizeof digits, "%.17g", number);
        text_ = digits;
    }

    static Json list(std::vector<Json> items) {
        Json json;
        json.kind_ = Kind::list;
        json.items_ = std::move(items);
        return json;
    }

    static Json object(const std::vector<std::pair<std::string, Json>> &fields) {
        Json json;
        json.kind_ = Kind::object;
        for (const auto &[key, value] : fields) {
            json.keys_.push_back(key);
            json.items_.push_back(value);
        }
        return json;
    }

    // Reads text that is known to be JSON, such as a line from the referee.
    static Json parse(std::string_view text) { return read(text); }

    Kind kind() const { return kind_; }
    bool is_null() const { return kind_ == Kind::null; }

    // These four throw if the value is of another kind.
    bool as_bool() const { return text_of(Kind::boolean, "true or false") == "true"; }
    const std::string &as_string() const { return text_of(Kind::string, "a string"); }
    double as_double() const { return std::strtod(text_of(Kind::number, "a number").c_str(), nullptr); }
    std::int64_t as_int() const {
        const auto &digits = text_of(Kind::number, "a number");
        return is_integer() ? std::stoll(digits) : static_cast<std::int64_t>(as_double());
    }

    // The items of a list, or the values of an object in the order of its keys. Otherwise empty.
    const std::vector<Json> &items() const { return items_; }
    const std::vector<std::string> &keys() const { return keys_; }

    const Json &operator[](std::size_t index) const {
        static const Json null;
        return index < items_.size() ? items_[index] : null;
    }

    const Json &operator[](std::string_view key) const {
        const auto found = std::find(keys_.begin(), keys_.end(), key);
        return (*this)[found == keys_.end() ? items_.size() : static_cast<std::size_t>(found - keys_.begin())];
    }

    // As for the referee, 1.0 is 1, and the order of keys does not matter.
    bool operator==(const Json &other) const {
        if (kind_ != other.kind_ || items_.size() != other.items_.size()) {
            return false;
        }
        if (kind_ == Kind::object) {
            return std::is_permutation(keys_.begin(), keys_.end(), other.keys_.begin()) &&
                   std::all_of(keys_.begin(), keys_.end(),
                               [&](const std::string &key) { return (*this)[key] == other[key]; });
        }
        if (kind_ == Kind::number && !(is_integer() && other.is_integer())) {
            return as_double() == other.as_double();
        }
        return text_ == other.text_ && items_ == other.items_;
    }

    bool operator!=(const Json &other) const { return !(*this == other); }

    // The value as JSON, on one line.
    std::string dump() const {
        if (kind_ != Kind::list && kind_ != Kind::object) {
            return kind_ == Kind::string ? quote(text_) : is_null() ? "null" : text_;
        }
        std::string inside;
        for (std::size_t index = 0; index < items_.size(); index++) {
            inside += index > 0 ? "," : "";
            inside += kind_ == Kind::object ? quote(keys_[index]) + ":" : "";
            inside += items_[index].dump();
        }
        return kind_ == Kind::object ? "{" + inside + "}" : "[" + inside + "]";
    }

    friend std::ostream &operator<<(std::ostream &out, const Json &json) { return out << json.dump(); }

  private:
    Kind kind_ = Kind::null;
    std::string text_; // a string in UTF-8, or the spelling of a number, so that no digit is lost
    std::vector<std::string> keys_;
    std::vector<Json> items_;

    bool is_integer() const { return text_.find_first_of(".eE") == std::string::npos; }

    const std::string &text_of(Kind wanted, const char *name) const {
        if (kind_ != wanted) {
            throw std::runtime_error(std::string("expected ") + name + ", but got " + dump());
        }
        return text_;
    }

    static std::string quote(const std::string &text) {
        std::string quoted = "\"";
        for (const char c : text) {
            if (static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\') {
                char escape[8];
                std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(c));
                quoted += escape;
            } else {
                quoted += c;
            }
        }
        return quoted + '"';
    }

    // Each of the functions below removes what it reads from the front of `rest`.

    static char take(std::string_view &rest) {
        const char first = rest.at(0);
        rest.remove_prefix(1);
        return first;
    }

    // Skips white space, commas and colons, and returns the character after them.
    static char peek(std::string_view &rest) {
        rest = rest.substr(rest.find_first_not_of(" \t\r\n,:"));
        return rest.front();
    }

    static Json read(std::string_view &rest) {
        const char first = peek(rest);
        if (first == '"') {
            return read_string(rest);
        }
        Json json;
        if (first == '[' || first == '{') {
            json.kind_ = take(rest) == '[' ? Kind::list : Kind::object;
            while (peek(rest) != (first == '[' ? ']' : '}')) {
                if (first == '{') {
                    json.keys_.push_back(read_string(rest));
                }
                json.items_.push_back(read(rest));
            }
            take(rest);
            return json;
        }
        const auto word = rest.substr(0, rest.find_first_of(" \t\r\n,]}", 1));
        rest.remove_prefix(word.size());
        if (first != 'n') {
            json.kind_ = first == 't' || first == 'f' ? Kind::boolean : Kind::number;
            json.text_ = word;
        }
        return json;
    }

    static std::string read_string(std::string_view &rest) {
        constexpr std::string_view letters = "\"\\/bfnrt", escaped = "\"\\/\b\f\n\r\t";
        std::string text;
        take(rest);
        for (char c = take(rest); c != '"'; c = take(rest)) {
            if (c != '\\') {
                text += c;
            } else if (const char letter = take(rest); letter != 'u') {
                text += escaped.at(letters.find(letter));
            } else {
                append_utf8(text, read_code_point(rest));
            }
        }
        return text;
    }

    // Reads four hex digits. A character beyond the first 65,536 has a second escape after them.
    static unsigned long read_code_point(std::string_view &rest) {
        const auto unit = std::stoul(std::string(rest.substr(0, 4)), nullptr, 16);
        rest = rest.substr(4);
        if (unit < 0xd800 || unit > 0xdbff || rest.substr(0, 2) != "\\u") {
            return unit;
        }
        rest.remove_prefix(2);
        return 0x10000 + ((unit & 0x3ff) << 10) + (read_code_point(rest) & 0x3ff);
    }

    static void append_utf8(std::string &text, unsigned long code) {
        constexpr unsigned long first_bytes[] = {0x00, 0xc0, 0xe0, 0xf0};
        int further = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        text += static_cast<char>(first_bytes[further] | (code >> (6 * further)));
        while (further-- > 0) {
            text += static_cast<char>(0x80 | ((code >> (6 * further)) & 0x3f));
        }
    }
};

} // namespace referee
