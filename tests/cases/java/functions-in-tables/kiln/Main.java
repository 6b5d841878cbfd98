package kiln;

import java.util.List;

class Main {
    void start(Registry registry, Registry.Stage stage, String event) throws Exception {
        registry.register("glaze", Steps::glaze);
        stage.work().run();
        List.of("jug").forEach(Steps::stack);
        new Thread(new Steps.Sweep()).start();
        Steps.class.getMethod("on" + event).invoke(new Steps());
    }
}
