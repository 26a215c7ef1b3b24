import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A JSON value. You should not need to change this file.
 *
 * <p>Read one with {@code value.get("hand").get(0).asInt()}. A missing key or index gives NULL.
 * Build one with {@code Json.of(Map.of("bid", 3, "cards", List.of(1, 2)))}.
 */
final class Json {
  private enum Kind {
    NULL,
    BOOLEAN,
    NUMBER,
    STRING,
    LIST,
    OBJECT
  }

  static final Json NULL = new Json(Kind.NULL, "null", null, null);

  private static final String ESCAPED = "\"\\/\b\f\n\r\t";
  private static final String ESCAPE_LETTERS = "\"\\/bfnrt";

  private final Kind kind;
  /** A string's characters, or the spelling of a number or a word, so that no digit is lost. */
  private final String text;

  private final List<Json> items;
  private final Map<String, Json> fields;

  private Json(Kind kind, String text, List<Json> items, Map<String, Json> fields) {
    this.kind = kind;
    this.text = text;
    this.items = items;
    this.fields = fields;
  }

  /** Converts null, a Boolean, a Number, a String, a Json, or a List or Map of these. */
  static Json of(Object value) {
    if (value == null) {
      return NULL;
    } else if (value instanceof Json) {
      return (Json) value;
    } else if (value instanceof Boolean) {
      return new Json(Kind.BOOLEAN, value.toString(), null, null);
    } else if (value instanceof Number) {
      // JSON has no NaN and no infinity, so they become null.
      boolean isReal = value instanceof Double || value instanceof Float;
      if (isReal && !Double.isFinite(((Number) value).doubleValue())) {
        return NULL;
      }
      return new Json(Kind.NUMBER, value.toString(), null, null);
    } else if (value instanceof String) {
      return new Json(Kind.STRING, (String) value, null, null);
    } else if (value instanceof List) {
      List<Json> items = new ArrayList<>();
      for (Object item : (List<?>) value) {
        items.add(of(item));
      }
      return new Json(Kind.LIST, null, items, null);
    } else if (value instanceof Map) {
      Map<String, Json> fields = new LinkedHashMap<>();
      for (Map.Entry<?, ?> field : ((Map<?, ?>) value).entrySet()) {
        fields.put(field.getKey().toString(), of(field.getValue()));
      }
      return new Json(Kind.OBJECT, null, null, fields);
    }
    throw new IllegalArgumentException("Json.of cannot convert a " + value.getClass().getName());
  }

  Json get(String key) {
    return kind == Kind.OBJECT ? fields.getOrDefault(key, NULL) : NULL;
  }

  Json get(int index) {
    return kind == Kind.LIST && index >= 0 && index < items.size() ? items.get(index) : NULL;
  }

  boolean isNull() {
    return kind == Kind.NULL;
  }

  boolean isNumber() {
    return kind == Kind.NUMBER;
  }

  boolean isString() {
    return kind == Kind.STRING;
  }

  boolean isList() {
    return kind == Kind.LIST;
  }

  boolean isMap() {
    return kind == Kind.OBJECT;
  }

  boolean asBoolean() {
    return expect(Kind.BOOLEAN).text.equals("true");
  }

  int asInt() {
    return asBigDecimal().intValueExact();
  }

  long asLong() {
    return asBigDecimal().longValueExact();
  }

  double asDouble() {
    return Double.parseDouble(expect(Kind.NUMBER).text);
  }

  BigDecimal asBigDecimal() {
    return new BigDecimal(expect(Kind.NUMBER).text);
  }

  String asString() {
    return expect(Kind.STRING).text;
  }

  List<Json> asList() {
    return expect(Kind.LIST).items;
  }

  Map<String, Json> asMap() {
    return expect(Kind.OBJECT).fields;
  }

  private Json expect(Kind wanted) {
    if (kind != wanted) {
      throw new IllegalStateException("expected JSON of the kind " + wanted + ", but got " + this);
    }
    return this;
  }

  /** As for the referee, 1.0 is 1, and the order of keys does not matter. */
  @Override
  public boolean equals(Object other) {
    return other instanceof Json
        && kind == ((Json) other).kind
        && content().equals(((Json) other).content());
  }

  @Override
  public int hashCode() {
    return content().hashCode();
  }

  private Object content() {
    if (kind == Kind.NUMBER) {
      return asBigDecimal().stripTrailingZeros();
    }
    return kind == Kind.LIST ? items : kind == Kind.OBJECT ? fields : text;
  }

  /** Returns the value as JSON, in ASCII on one line. */
  @Override
  public String toString() {
    StringBuilder out = new StringBuilder();
    write(out);
    return out.toString();
  }

  private void write(StringBuilder out) {
    String separator = "";
    if (kind == Kind.LIST) {
      out.append('[');
      for (Json item : items) {
        item.write(out.append(separator));
        separator = ",";
      }
      out.append(']');
    } else if (kind == Kind.OBJECT) {
      out.append('{');
      for (Map.Entry<String, Json> field : fields.entrySet()) {
        writeString(field.getKey(), out.append(separator));
        field.getValue().write(out.append(':'));
        separator = ",";
      }
      out.append('}');
    } else if (kind == Kind.STRING) {
      writeString(text, out);
    } else {
      out.append(text);
    }
  }

  private static void writeString(String text, StringBuilder out) {
    out.append('"');
    for (char c : text.toCharArray()) {
      if (c < ' ' || c > '~' || c == '"' || c == '\\') {
        String digits = Integer.toHexString(c);
        out.append("\\u").append("0000", digits.length(), 4).append(digits);
      } else {
        out.append(c);
      }
    }
    out.append('"');
  }

  /** How far a text has been read. */
  private static final class Cursor {
    char[] chars;
    int at;
  }

  /** Reads text that is known to be JSON, such as a line from the referee. */
  static Json parse(String json) {
    Cursor cursor = new Cursor();
    cursor.chars = json.toCharArray();
    return read(cursor);
  }

  /** Moves past white space, commas and colons, and returns the character after them. */
  private static char peek(Cursor cursor) {
    char c = cursor.chars[cursor.at];
    while (c <= ' ' || c == ',' || c == ':') {
      c = cursor.chars[++cursor.at];
    }
    return c;
  }

  private static Json read(Cursor cursor) {
    char first = peek(cursor);
    if (first == '"') {
      return new Json(Kind.STRING, readString(cursor), null, null);
    }
    final int start = cursor.at++;
    if (first == '[') {
      List<Json> items = new ArrayList<>();
      while (peek(cursor) != ']') {
        items.add(read(cursor));
      }
      cursor.at++;
      return new Json(Kind.LIST, null, items, null);
    }
    if (first == '{') {
      Map<String, Json> fields = new LinkedHashMap<>();
      while (peek(cursor) != '}') {
        fields.put(readString(cursor), read(cursor));
      }
      cursor.at++;
      return new Json(Kind.OBJECT, null, null, fields);
    }
    for (; cursor.at < cursor.chars.length; cursor.at++) {
      char c = cursor.chars[cursor.at];
      if (c <= ' ' || c == ',' || c == ']' || c == '}') {
        break;
      }
    }
    Kind kind = first == 'n' ? Kind.NULL : first > '9' ? Kind.BOOLEAN : Kind.NUMBER;
    return new Json(kind, new String(cursor.chars, start, cursor.at - start), null, null);
  }

  private static String readString(Cursor cursor) {
    // An escape is longer than its character, so the string is decoded where it stands.
    char[] chars = cursor.chars;
    int start = ++cursor.at;
    int end = start;
    for (char c = chars[cursor.at++]; c != '"'; c = chars[cursor.at++]) {
      if (c == '\\' && chars[cursor.at] == 'u') {
        c = (char) Integer.parseInt(new String(chars, cursor.at + 1, 4), 16);
        cursor.at += 5;
      } else if (c == '\\') {
        c = ESCAPED.charAt(ESCAPE_LETTERS.indexOf(chars[cursor.at++]));
      }
      chars[end++] = c;
    }
    return new String(chars, start, end - start);
  }
}
