import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** JSON as maps, lists, strings and whole numbers. Neither the JDK nor the compiler has a parser. The text is trusted. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    static Object parse(String text) {
        return new Json(text).value();
    }

    static Object get(Object value, String... keys) {
        for (String key : keys) {
            value = value instanceof Map<?, ?> map ? map.get(key) : null;
        }
        return value;
    }

    static List<String> strings(Object value, String key) {
        return ((List<?>) get(value, key)).stream().map(String.class::cast).collect(Collectors.toList());
    }

    static String write(Object value) {
        if (value instanceof List<?> list) {
            return list.stream().map(Json::write).collect(Collectors.joining(",", "[", "]"));
        }
        if (value instanceof Map<?, ?> map) {
            return map.keySet().stream().map(key -> write(key) + ":" + write(map.get(key))).collect(Collectors.joining(",", "{", "}"));
        }
        if (value instanceof String string) {
            return string.chars()
                    .mapToObj(c -> c < ' ' || c > '~' || c == '"' || c == '\\' ? String.format("\\u%04x", c) : Character.toString(c))
                    .collect(Collectors.joining("", "\"", "\""));
        }
        return String.valueOf(value);
    }

    private Object value() {
        if (next() == '"') {
            return string();
        }
        if (takes('[')) {
            List<Object> list = new ArrayList<>();
            while (!takes(']')) {
                list.add(value());
            }
            return list;
        }
        if (takes('{')) {
            Map<Object, Object> map = new HashMap<>();
            while (!takes('}')) {
                map.put(value(), value());
            }
            return map;
        }
        int start = at;
        while (",]} \n".indexOf(text.charAt(at)) < 0) {
            at++;
        }
        String word = text.substring(start, at);
        return word.matches("-?\\d{1,9}") ? Integer.valueOf(word) : null;
    }

    private String string() {
        StringBuilder string = new StringBuilder();
        for (at++; text.charAt(at) != '"'; at++) {
            if (text.charAt(at) != '\\') {
                string.append(text.charAt(at));
            } else if (text.charAt(++at) == 'u') {
                string.append((char) Integer.parseInt(text, at + 1, at + 5, 16));
                at += 4;
            } else {
                int known = "bfnrt".indexOf(text.charAt(at));
                string.append(known < 0 ? text.charAt(at) : "\b\f\n\r\t".charAt(known));
            }
        }
        at++;
        return string.toString();
    }

    private boolean takes(char wanted) {
        boolean found = next() == wanted;
        at += found ? 1 : 0;
        return found;
    }

    private char next() {
        while (",: \t\r\n".indexOf(text.charAt(at)) >= 0) {
            at++;
        }
        return text.charAt(at);
    }
}
