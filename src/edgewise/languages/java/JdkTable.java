import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.function.Function;
import java.util.stream.*;
import java.util.zip.GZIPOutputStream;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.lang.model.util.*;
import javax.tools.ToolProvider;

/**
 * Writes the signatures of the running JDK's public API: {@code java JdkTable.java > jdk.tsv.gz}.
 * Each line is a class's name, a tab, and its {@code Shape} (see shapes.py) as JSON.
 */
public class JdkTable {
    static final Map<String, String> rows = new TreeMap<>();

    public static void main(String[] arguments) throws IOException {
        var task = ToolProvider.getSystemJavaCompiler().getTask(null, null, null, null, null, null);
        Elements elements = ((com.sun.source.util.JavacTask) task).getElements();
        elements.getTypeElement("java.lang.Object");
        for (ModuleElement module : elements.getAllModuleElements()) {
            if (!module.getQualifiedName().toString().startsWith("java.")) continue;
            for (var exported : ElementFilter.exportsIn(module.getDirectives())) {
                if (exported.getTargetModules() != null) continue;
                ElementFilter.typesIn(exported.getPackage().getEnclosedElements()).stream()
                        .filter(JdkTable::isVisible).forEach(JdkTable::add);
            }
        }
        try (var out = new PrintStream(new GZIPOutputStream(System.out), false, StandardCharsets.UTF_8)) {
            rows.forEach((name, shape) -> out.print(name + "\t" + shape + "\n"));
        }
    }

    static void add(TypeElement type) {
        String name = type.getQualifiedName().toString();
        if (rows.putIfAbsent(name, "") != null) return;
        List<TypeMirror> supers = new ArrayList<>(type.getInterfaces());
        if (type.getSuperclass().getKind() == TypeKind.DECLARED) supers.add(0, type.getSuperclass());
        supers.forEach(each -> add((TypeElement) ((DeclaredType) each).asElement()));
        Map<String, List<String>> methods = new TreeMap<>();
        Map<String, String> fields = new TreeMap<>(), nested = new TreeMap<>();
        for (Element member : type.getEnclosedElements()) {
            if (!isVisible(member)) continue;
            String simple = member.getSimpleName().toString();
            if (member instanceof ExecutableElement method) {
                methods.computeIfAbsent(simple, key -> new ArrayList<>()).add(array(
                        flags(method), array(method.getParameters(), each -> written(each.asType())),
                        written(method.getReturnType()), variables(method)));
            } else if (member instanceof TypeElement inner) {
                add(inner);
                nested.put(simple, quoted(inner.getQualifiedName()));
            } else if (member instanceof VariableElement) {
                fields.put(simple, array(written(member.asType()), flags(member)));
            }
        }
        rows.put(name, array(quoted(name), flags(type), variables(type), array(supers, JdkTable::written),
                object(methods, each -> array(each, text -> text)), object(fields, text -> text),
                object(nested, text -> text),
                quoted(type.getEnclosingElement() instanceof TypeElement outer ? outer.getQualifiedName() : "")));
    }

    static boolean isVisible(Element element) {
        return element.getModifiers().contains(Modifier.PUBLIC) || element.getModifiers().contains(Modifier.PROTECTED);
    }

    static String flags(Element element) {
        var order = List.of(Modifier.PUBLIC, Modifier.PROTECTED, Modifier.PRIVATE, Modifier.STATIC, Modifier.FINAL,
                Modifier.ABSTRACT);
        int flags = element.getModifiers().stream().filter(order::contains).mapToInt(m -> 1 << order.indexOf(m)).sum();
        if (element.getKind().isInterface()) flags |= 64;
        if (element instanceof ExecutableElement method && method.isVarArgs()) flags |= 128;
        return String.valueOf(flags);
    }

    static String variables(Parameterizable owner) {
        return array(owner.getTypeParameters(), variable -> array(quoted(variable.getSimpleName()),
                written(variable.getBounds().stream().map(Object::toString).collect(Collectors.joining("&")))));
    }

    static String written(Object type) {
        return quoted(type.toString().replace("? extends ", "+").replace("? super ", "-").replace("...", "[]"));
    }

    static String quoted(Object text) {
        return "\"" + text + "\"";
    }

    static String array(String... items) {
        return "[" + String.join(",", items) + "]";
    }

    static <T> String array(List<? extends T> items, Function<T, String> encode) {
        return array(items.stream().map(encode).toArray(String[]::new));
    }

    static <T> String object(Map<String, T> entries, Function<T, String> encode) {
        return entries.entrySet().stream().map(entry -> quoted(entry.getKey()) + ":" + encode.apply(entry.getValue()))
                .collect(Collectors.joining(",", "{", "}"));
    }
}
