import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Usage: Main serve|judge PROJECT.json */
public class Main {
    public static void main(String[] arguments) throws Exception {
        PrintStream output = System.out;
        System.setOut(System.err); // The compiler may print.
        Object listed = arguments[1].isEmpty()
                ? Map.of("sources", List.of(), "jars", List.of())
                : Json.parse(Files.readString(Path.of(arguments[1])));
        Analysis analysis = new Analysis(Json.strings(listed, "sources"), Json.strings(listed, "jars"));
        if (arguments[0].equals("judge")) {
            new Judge(analysis, output).print();
        } else {
            new Server(analysis, output).serve();
        }
        output.flush();
        Runtime.getRuntime().halt(0);
    }
}
