package tools;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

public class Scales {
    public static void weigh(Object load) {}

    public static void weigh(CharSequence load) {}

    public static void weigh(List<?> load) {}

    private static void weigh(String load) {}

    public static <T> void weigh(T[] load) {}

    public static void later(Runnable task) {}

    public static <T> void later(Supplier<T> task) {}

    public static void later(Function<String, String> task) {}

    public static void tare() {}
}
